import time

from PySide6.QtCore import QTimer

from losslab.gui.state.worker import Worker


def test_waiting_ends_with_the_last_job_though_no_other_event_comes():
    """Windows' event loop delivers the job's report, and then sleeps until the next event."""
    worker, ended = Worker(), []
    rescue = QTimer(singleShot=True, interval=10_000)
    rescue.start()
    worker.submit_uncancellable(lambda: time.sleep(0.1), ended.append)
    worker.wait()
    assert ended == [None] and rescue.isActive()
    worker.close()
