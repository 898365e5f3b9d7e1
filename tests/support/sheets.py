"""Lists as files, and uploading one in the console."""

import io
import zipfile

from openpyxl import Workbook

WORDING = "{pupil} owes {amount}."


def workbook(*sheets):
    book, saved = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def unpacking_to(size):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * size)
    return saved.getvalue()


def upload(admin, school, content, text=WORDING, **fields):
    content = content.encode() if isinstance(content, str) else content
    files = {"file": ("fees.csv", content)} if content is not None else None
    payer = f"{school.organisation}:school"
    return admin.post("bulk/new", files=files, payer=payer, title="Fees", text=text, **fields)
