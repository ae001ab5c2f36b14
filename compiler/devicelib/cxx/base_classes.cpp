// The empty destructors of standard classes that programs derive from. They are out of line only to place a vtable.
// On Apple's processors a destructor returns its object.

void* destroy_exception(void* object) asm("weft_early__ZNSt9exceptionD2Ev");
void* destroy_exception(void* object) { return object; }

void* destroy_resource(void* object) asm("weft_early__ZNSt3pmr15memory_resourceD2Ev");
void* destroy_resource(void* object) { return object; }

void* destroy_libcxx_resource(void* object) asm("weft_early__ZNSt3__13pmr15memory_resourceD2Ev");
void* destroy_libcxx_resource(void* object) { return object; }
