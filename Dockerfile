# For grading on macOS or Windows. docs/sandbox.md shows how to build and run it.
# The image holds the solutions: never push it to a public registry.
FROM python:3.14-slim-bookworm

ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY constraints.txt /root/source/
RUN pip install --no-cache-dir --no-deps --constraint /root/source/constraints.txt \
    --index-url "$TORCH_INDEX" torch

# Docker's kernel may lack Landlock. Then each worker is kept out by being an
# unprivileged user, so every secret is for root alone.
COPY . /root/source
RUN pip install --no-cache-dir --constraint /root/source/constraints.txt /root/source \
    && python -P -m autograder.course.packages > /root/source/extra.txt \
    && pip install --no-cache-dir --constraint /root/source/constraints.txt \
        --requirement /root/source/extra.txt \
    && rm -rf /root/source \
    && cd "$(python -c 'import site; print(site.getsitepackages()[0])')" \
    && chmod 700 /root autograder solutions hw[0-9]* lm_course-*

WORKDIR /root/work
# Nor may a worker leave a file for another. Docker mounts some of these at each start.
ENTRYPOINT ["sh", "-c", "chmod o-w /tmp /var/tmp /run/lock /dev/shm /dev/mqueue; exec autograder \"$@\"", "autograder"]
