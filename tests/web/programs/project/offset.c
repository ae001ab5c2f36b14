// Only a kernel calls this. `new` is a keyword of C++.
int with_offset(int new) { return new + 100; }
