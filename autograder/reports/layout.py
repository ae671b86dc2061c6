"""The names of what an output folder holds."""

# At its top. No hand-in's folder may take one of these.
GRADEBOOK, REPORT = "grades.csv", "report.html"
MARKS, REGISTER = "marks.csv", "class.json"
UPLOAD, QUESTIONS, STAGING = "upload", "questions", ".unpacked"
RESERVED = GRADEBOOK, REPORT, MARKS, REGISTER, UPLOAD, QUESTIONS, STAGING

# In a hand-in's folder.
RESULTS, HISTORY = "results.json", "history.json"
ANSWERS, PLOTS = "answers.json", "plots"
WORK, ATTEMPTS = "work", "uploads.zip"
