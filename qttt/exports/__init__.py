"""The formats of `qttt export`, one file each. A new one is a file with an EXPORT, named below."""

from qttt.exports import (
    c_header,
    csv_tables,
    json_file,
    moves_csv,
    onnx_file,
    page,
    sqlite_file,
    workbook,
)

_MODULES = (csv_tables, moves_csv, json_file, sqlite_file, c_header, workbook, page, onnx_file)
EXPORTS = {module.EXPORT.name: module.EXPORT for module in _MODULES}
