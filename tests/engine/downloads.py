"""Lay out a class as each platform's download does."""

import io
import zipfile

from tests.support import write_files

# Two namesakes, a name in another script, and one that a spreadsheet would run.
NAMES = {1: "Student One", 2: "Student Twin", 3: "Student Twin", 4: "学生 Ö", 5: "=1+1"}
ABSENT = "Student Absent"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def save(folder, files, as_zip):
    if as_zip:
        return write_files(folder, {"class.zip": zipped(files)}) / "class.zip"
    return write_files(folder / "class", files)


def metadata(submissions):
    """Write as Ruby does. Each submission is its time and its students' numbers."""
    text = "---\n"
    for name, (time, *numbers) in submissions.items():
        text += f"{name}:\n  :submitters:\n"
        for n in numbers:
            text += f'  - :name: "{NAMES[n]}"\n    :sid: 00{n}\n'
            text += f"    :email: s{n}@example.edu\n"
        text += f"  :created_at: {time}\n  :results:\n    output: |+\n"
        text += "      :submitters: \x07\n\n...\n  :history:\n"
        text += "  - :created_at: 2020-01-01 00:00:00.000000000 Z\n"
    return text


def folders(work):
    return {f"class/00{n}/vectors.py": text for n, text in work.items()}


def gradescope(work):
    top, time = "assignment_9_export", "2027-02-05 12:00:00.123456000 Z"
    described = metadata({f"submission_{n}": (time, n) for n in work})
    files = {f"{top}/submission_{n}/vectors.py": text for n, text in work.items()}
    return files | {f"{top}/submission_metadata.yml": described}


def canvas(work):
    squashed = {n: "".join(filter(str.isalnum, NAMES[n].lower())) for n in work}
    return {f"{squashed[n]}_10{n}_90{n}_vectors.py": text for n, text in work.items()}


def moodle(work):
    return {
        f"{NAMES[n]}_20{n}_assignsubmission_file/hw.zip": zipped({"vectors.py": text})
        for n, text in work.items()
    }


def brightspace(work):
    return {"index.html": ""} | {
        f"30{n}-77 - {NAMES[n]} - Feb 5, 2027 1022 AM/vectors.py": text
        for n, text in work.items()
    }


def _roster(header, row):
    everyone = NAMES | {6: ABSENT}
    return "\n".join([header, *(row.format(n=n, name=s) for n, s in everyone.items())])


PLAIN_ROSTER = _roster("Name,SID,Email", "{name},00{n},s{n}@example.edu")
LAYOUTS = {
    "folders": (folders, PLAIN_ROSTER),
    "Gradescope": (gradescope, PLAIN_ROSTER),
    "Canvas": (
        canvas,
        _roster(
            "Student,ID,SIS User ID,SIS Login ID,Section,Homework 0: Toy (55),"
            "Homework 0 survey (56),Current Score\n,,,,,Manual Posting,,\n"
            '    Points Possible,,,,,100,1,(read only)\n"Student, Test",9,,x,A,,,',
            "{name},10{n},00{n},s{n},A,,,",
        ),
    ),
    "Moodle": (
        moodle,
        _roster(
            'Identifier,"Full name","ID number","Email address",Status,Grade,'
            '"Maximum Grade","Last modified (submission)"',
            "Participant 20{n},{name},00{n},s{n}@example.edu,Submitted,,100.00,"
            '"Friday, 5 February 2027, 10:22 AM"',
        ),
    ),
    "Brightspace": (
        brightspace,
        _roster(
            "OrgDefinedId,Username,First Name,Last Name,Brightspace ID,"
            "HW0 Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator",
            "#00{n},#s{n},{name},,30{n},,#",
        ),
    ),
}
