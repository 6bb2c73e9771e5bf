"""The `bateia` program, as a process of its own."""

import gc


def run() -> int:
    # Imports make many lasting objects. Collecting among them, as they come and again at
    # the exit, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    from bateia.cli import main

    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(run())
