"""Scripts that are interrupted at a chosen moment."""

# The event loop calls this hook as it makes a task. No frame of the script's is on top by then.
AS_A_WAIT_BEGINS = """
import functools, signal
once = map(signal.raise_signal, [signal.SIGINT])
asyncio.get_running_loop()._check_closed = functools.partial(next, once, None)
"""
