"""A stand-in for Canvas's API on this machine, with a second server for its files."""

import json
import re
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "7~a-token-for-the-stand-in-Zq9x"
DUE = "2027-02-05T23:59:59Z"
_PAGE = 2
_ASSIGNMENT = "/api/v1/courses/1/assignments/55"


def serve(answer):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            url = urlsplit(self.path)
            fields = dict(parse_qsl(url.query) + parse_qsl(body.decode()))
            token = self.headers.get("Authorization")
            status, headers, data = answer(self.command, url.path, fields, token)
            data = data if isinstance(data, bytes) else json.dumps(data).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_PUT = do_POST = respond

        def log_message(self, *words):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server, f"http://127.0.0.1:{server.server_port}"


class StandIn:
    """Students A, B and C are users 7, 8 and 9. Late work loses a point."""

    def __init__(self):
        self.column = {
            "id": 55,
            "name": "Problem set",
            "points_possible": 21,
            "due_at": DUE,
            "group_category_id": None,
            "grade_group_students_individually": False,
        }
        self.users = [
            {
                "id": 6 + number,
                "name": f"Student {letter}",
                "sortable_name": f"Student {letter}",
                "sis_user_id": f"00{number}",
                "email": f"{letter.lower()}@example.edu",
                "enrollments": [{"course_section_id": 3}],
            }
            for number, letter in enumerate("ABC", start=1)
        ]
        self.groups, self.files, self.grades, self.statuses = {}, {}, {}, {}
        self.dues = defaultdict(lambda: DUE)
        self.history, self.comments = defaultdict(list), defaultdict(list)
        self.requests, self.tokens_elsewhere, self.jobs = [], [], []
        self.faults = []  # Each is a request's pattern, and what it gets once.
        self.polls_needed, self.locked = 1, set()
        self._api, self.url = serve(self._answer)
        self._store, self.store_url = serve(self._file)

    def close(self):
        for server in (self._api, self._store):
            server.shutdown()
            server.server_close()

    @property
    def writes(self):
        return [each for each in self.requests if not each.startswith("GET")]

    def submit(self, users, day, files, hour=12):
        """Attachments are numbered from 901."""
        attachments = []
        for name, text in files.items():
            number = 901 + len(self.files)
            self.files[number] = data = text.encode() if isinstance(text, str) else text
            url = f"{self.url}/files/{number}/download"
            attachments.append(
                {"id": number, "display_name": name, "url": url, "size": len(data)}
            )
        for user in users:
            self.statuses.pop(user, None)
            self.history[user].append(
                {
                    "attempt": len(self.history[user]) + 1,
                    "submitted_at": f"2027-02-{day:02}T{hour:02}:10:00Z",
                    "submission_type": "online_upload",
                    "attachments": attachments,
                }
            )

    def record(self, user):
        last = self.history[user][-1] if self.history[user] else {}
        grade, due = self.grades.get(user), self.dues[user]
        is_late = bool(due) and last.get("submitted_at", "") > due
        is_late &= user not in self.statuses and grade != "EX"
        deducted = 1 if is_late and grade else None
        return last | {
            "user_id": user,
            "cached_due_date": due,
            "late": is_late,
            "excused": grade == "EX",
            "score": None if grade in (None, "EX") else grade - (deducted or 0),
            "points_deducted": deducted,
        }

    def scores(self):
        return [self.record(each["id"])["score"] for each in self.users]

    def _file(self, method, path, fields, token):
        self.tokens_elsewhere.append(token)
        data = self.files.get(int(path[1:]))
        return (404, {}, b"") if data is None else (200, {}, data)

    def _answer(self, method, path, fields, token):
        request = f"{method} {path}"
        self.requests.append(request)
        for fault in self.faults:
            if re.search(fault[0], request):
                self.faults.remove(fault)
                return fault[1]
        if token != f"Bearer {TOKEN}":
            headers = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return 401, headers, {"errors": [{"message": f"Expired: {token}"}]}
        if path.startswith("/files/"):
            return 302, {"Location": f"{self.store_url}/{path.split('/')[2]}"}, b""
        found = (self._read if method == "GET" else self._write)(path, fields)
        if not isinstance(found, list):
            return 404 if found is None else 200, {}, found
        page = int(fields.get("page", 1))
        link = f"{self.url}{path}?{urlencode(fields | {'page': page + 1})}"
        headers = {"Link": f'<{link}>; rel="next"'} if found[page * _PAGE :] else {}
        return 200, headers, found[(page - 1) * _PAGE : page * _PAGE]

    def _read(self, path, fields):
        match path.split("/")[3:]:
            case ["courses", "1", "users"]:
                return self.users
            case ["courses", "1", "sections"]:
                return [{"id": 3, "name": "Morning"}]
            case ["courses", "1", "assignments"]:
                return [self.column]
            case ["courses", "1", "assignments", "55"]:
                return self.column
            case ["courses", "1", "assignments", "55", "submissions"]:
                key = fields["include[]"]
                more = self.history if key == "submission_history" else self.comments
                users = (each["id"] for each in self.users)
                return [self.record(x) | {key: more[x]} for x in users]
            case ["group_categories", "4", "groups"]:
                return [{"id": n, "name": x} for n, x in enumerate(self.groups)]
            case ["groups", number, "users"]:
                return [{"id": x} for x in list(self.groups.values())[int(number)]]
            case ["progress", number]:
                self.polls_needed -= 1
                state = "running" if self.polls_needed > 0 else self._run_jobs()
                return {"id": int(number), "workflow_state": state}

    def _write(self, path, fields):
        if path == _ASSIGNMENT:
            value = fields["assignment[grade_group_students_individually]"]
            self.column["grade_group_students_individually"] = value == "true"
            return self.column
        if path == f"{_ASSIGNMENT}/submissions/update_grades":
            self.jobs.append(fields)
            return {"id": len(self.requests), "workflow_state": "queued"}
        user = int(path.removeprefix(f"{_ASSIGNMENT}/submissions/"))
        if status := fields.get("submission[late_policy_status]"):
            self.statuses |= dict.fromkeys(self._graded_with(user), status)
        if text := fields.get("comment[text_comment]"):
            comment = {"id": len(self.requests), "author_id": 1, "comment": text}
            self.comments[user].append(comment)
        return self.record(user)

    def _run_jobs(self):
        while self.jobs:
            for key, value in self.jobs.pop(0).items():
                user, field = re.fullmatch(r"grade_data\[(\d+)]\[(\w+)]", key).groups()
                if int(user) in self.locked:
                    return "failed"
                if field == "excuse":
                    self.grades[int(user)] = "EX"
                else:
                    team = self._graded_with(int(user))
                    self.grades |= dict.fromkeys(team, float(value))
        return "completed"

    def _graded_with(self, user):
        if self.column["grade_group_students_individually"]:
            return [user]
        return next((x for x in self.groups.values() if user in x), [user])
