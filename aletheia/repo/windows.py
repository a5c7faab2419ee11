"""When a file last changed on Windows, where `st_ctime` is the time of its creation."""

import ctypes
import os
import sys

_FILE_BASIC_INFO = 0
_EPOCH = 116_444_736_000_000_000  # 1970, in Windows' tenths of a microsecond since 1601


def change_time_ns(location: str) -> int:
    """Return the time, which restoring a file's modification time moves on. May raise OSError."""
    if sys.platform != "win32":
        return os.stat(location).st_ctime_ns
    import msvcrt

    info = (ctypes.c_int64 * 5)()  # the times of creation, access, writing and change; attributes
    descriptor = os.open(location, os.O_RDONLY)
    try:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        ask = ctypes.windll.kernel32.GetFileInformationByHandleEx
        if not ask(handle, _FILE_BASIC_INFO, info, ctypes.sizeof(info)):
            raise ctypes.WinError()
    finally:
        os.close(descriptor)
    return (int(info[3]) - _EPOCH) * 100
