"""Run the benchmarks that are named, or all of them, each in a process of its own."""

import subprocess
import sys

BENCHMARKS = [
    *("graders", "commands", "term", "diagnosis"),
    *("kneser_ney", "embeddings", "bpe", "gpt2", "decoding", "lora"),
]

if __name__ == "__main__":
    names = sys.argv[1:] or BENCHMARKS
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark {unknown[0]}. Try: {' '.join(BENCHMARKS)}")
    failed = [
        name
        for name in names
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
    ]
    sys.exit(f"These failed: {' '.join(failed)}" if failed else 0)
