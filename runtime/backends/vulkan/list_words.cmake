# Writes the little-endian 32-bit words of the file INPUT to INPUT.inc, as the elements of a C++ array.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words ${digits})
file(WRITE ${INPUT}.inc ${words})
