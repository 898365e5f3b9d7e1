"""Telling a program or a script by its name, its content type or its first bytes."""

import re
import unicodedata

# What a double click runs or installs, and the disk images that carry those past a mail filter.
_EXTENSIONS = """
    ade adp apk app appimage appinstaller applescript application appref-ms appx appxbundle bas bash
    bat cab chm cjs class cmd com command cpl csh deb desktop diagcab diagcfg diagpkg dll dmg drv ex
    ex_ exe gadget hta img inf ins ipa iso isp jar jnlp js jse ksh lnk mde mjs msc msh msi msix
    msixbundle msp mst msu nsh ocx php pif pkg pl ps1 ps1xml ps2 ps2xml psc1 psc2 psd1 psm1 py pyc
    pyo pyw pyz pyzw rb reg rpm run scf scpt scr sct settingcontent-ms sh shb shs sys url vb vbe vbs
    vhd vhdx vsto vxd ws wsc wsf wsh xbap xll zsh
"""
_SUBTYPES = """
    bat csh dos-exe dosexec ecmascript elf exe executable hta httpd-php java-archive java-vm
    javascript jscript mach-binary ms-dos-executable ms-installer ms-shortcut msdos-program
    msdos-windows msdownload msi perl php powershell python python-code ruby script.python script.sh
    sh sharedlib shellscript vbs vbscript vnd.android.package-archive vnd.debian.binary-package
    vnd.microsoft.portable-executable winexe
"""
_REFUSED_EXTENSIONS, _REFUSED_SUBTYPES = set(_EXTENSIONS.split()), set(_SUBTYPES.split())

_FIRST_BYTES = (
    b"\x7fELF",
    *(b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe"),  # macOS
    b"\xca\xfe\xba\xbe",  # macOS and Java
    b"L\x00\x00\x00\x01\x14\x02\x00",  # a Windows shortcut
)
_SCRIPT = re.compile(rb"(\xef\xbb\xbf)?(#![ \t]*/|<\?php|@echo off)", re.IGNORECASE)
_WINDOWS_HEADER = 64  # bytes


def by_name(filename: str) -> bool:
    """Judge the name as Windows saves it: without trailing dots and spaces, or anything
    after `:`."""
    plain = unicodedata.normalize("NFKD", filename).casefold()
    seen = "".join(it for it in plain if unicodedata.category(it) not in ("Cf", "Mn"))
    saved_as = (seen, seen.partition(":")[0])
    return any(_extension(name) in _REFUSED_EXTENSIONS for name in saved_as)


def by_type(content_type: str) -> bool:
    subtype = content_type.partition(";")[0].partition("/")[2]
    return subtype.removeprefix("x-") in _REFUSED_SUBTYPES


def by_content(content: bytes) -> bool:
    if content.startswith(b"MZ"):  # a Windows program, unless it is a list that starts Mozambique's
        return b"\0" in content[:_WINDOWS_HEADER]
    return content.startswith(_FIRST_BYTES) or _SCRIPT.match(content) is not None


def _extension(name: str) -> str:
    _, dot, extension = name.rstrip(". ").rpartition(".")
    return extension.strip() if dot else ""
