# JNI_CreateJavaVM works every time in Debian's python3, which is not position-independent.
cat >host.py <<'END'
import ctypes as c, sys

class InitArgs(c.Structure):
    _fields_ = [("version", c.c_int), ("count", c.c_int), ("options", c.c_void_p), ("lenient", c.c_ubyte)]

option = (c.c_char_p * 2)(b"-Xmx64m", None)
args = InitArgs(0x10008, 1, c.addressof(option), 0)
vm, env = c.c_void_p(), c.c_void_p()
print("created:", c.CDLL(sys.argv[1]).JNI_CreateJavaVM(c.byref(vm), c.byref(env), c.byref(args)))
END
library=$(home_under_test)/lib/server/libjvm.so

ulimit -c 0
for _ in {1..20}; do embedding /usr/bin/python3 host.py "$library" || echo failed; done | sort | uniq -c
settle
