import os
import subprocess
import sys
import threading

from losslab.gui.shell import app

LIMIT_FROM_A_WORKER = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info, threadpool_limits
from losslab.gui.shell import app

def threads():
    return {each["num_threads"] for each in threadpool_info()}

def limited():
    with threadpool_limits(1):
        return threads()

app.os.cpu_count = lambda: 3
app.Housekeeping(app.application())._settle()
print(threads(), ThreadPoolExecutor().submit(limited).result(), threads())
"""


def test_a_worker_can_limit_blas_after_the_window_has():
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", LIMIT_FROM_A_WORKER], capture_output=True, text=True, env=env)
    assert done.stdout.strip() in ("{2} {1} {2}", "set() set() set()"), done.stderr  # Apple's BLAS has no such limit


def test_on_a_mac_qt_is_told_the_launch_arguments_but_not_our_options(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sys, "orig_argv", ["python", "/bin/losslab", "marks.csv", "--label", "grade"])
    assert app._qt_arguments() == ["losslab", "/bin/losslab", "marks.csv", "grade"]


def test_garbage_is_collected_only_once_a_file_has_been_read(user, monkeypatch):
    collections, read = [], threading.Event()
    monkeypatch.setattr(app, "tidy_memory", lambda: collections.append(read.is_set()))
    user.window.session.opener.reading.run("", lambda _: read.wait(30), lambda _: None)
    app.Housekeeping._tidy()
    read.set()
    user.idle()
    app.Housekeeping._tidy()
    assert collections == [True]


CLOSE_A_PREPARED_WINDOW = """
import gc, weakref
from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest
from losslab.gui.shell import app

housekeeping = app.Housekeeping(app.application())
app.Prefetcher._work = lambda _: iter(())
window, other = app.Window(), app.Window()
housekeeping._prefetch()
loop = QEventLoop()
other.prefetcher.finished.connect(loop.quit)
loop.exec()
print(any(each is window.store for each in gc.get_objects()))
QTest.qWait(400)
store = weakref.ref(window.store)
window.close()
del window
QTest.qWait(100)
app.tidy_memory()
print(store() is None)
"""


def test_collections_skip_a_prepared_window_until_it_is_closed():
    done = subprocess.run([sys.executable, "-c", CLOSE_A_PREPARED_WINDOW], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["False", "True"], done.stderr
