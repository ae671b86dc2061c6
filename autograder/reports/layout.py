"""The names of what an output folder holds."""

# At its top. No hand-in's folder may take one of these.
GRADEBOOK, REPORT = "grades.csv", "report.html"
MARKS, REGISTER = "marks.csv", "class.json"
UPLOAD, QUESTIONS, STAGING = "upload", "questions", ".unpacked"
OWN_FILES = "autograder-files.txt"
RESERVED = GRADEBOOK, REPORT, MARKS, REGISTER, UPLOAD, QUESTIONS, STAGING, OWN_FILES

# In `UPLOAD`, beside a gradebook file for each platform.
FEEDBACK_ZIP = "feedback.zip"

# In a hand-in's folder.
RESULTS, HISTORY = "results.json", "history.json"
ANSWERS, PLOTS = "answers.json", "plots"
WORK, ATTEMPTS = "work", "uploads.zip"
