"""What every job needs from the machine: compilation, threads, progress and limits."""
