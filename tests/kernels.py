"""A pytest plugin that forks each notebook's kernel from one process, which has imported the large libraries already.

Those imports take several times as long as most chapters do. The package itself is imported afresh by each kernel.
"""

import functools
import multiprocessing
import os
import sys
from multiprocessing import forkserver

import pytest
from jupyter_client.provisioning import local_provisioner


@functools.cache
def warm_context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["preloaded"])
    with pytest.MonkeyPatch.context() as patch:  # the server does not inherit `sys.path`
        patch.setenv("PYTHONPATH", os.path.dirname(__file__), prepend=os.pathsep)
        forkserver.ensure_running()
    return context


def serve(arguments, environment, folder, ready):
    from ipykernel.kernelapp import IPKernelApp

    assert "preloaded" in sys.modules, "The fork server could not import `preloaded`, and does not say why."
    os.setsid()  # Jupyter signals a kernel's whole process group
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    ready.send(True)
    IPKernelApp.launch_instance(arguments)


class ForkedKernel:
    """As much of `subprocess.Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, env, cwd=None, **_):
        context = warm_context()
        started, ready = context.Pipe(duplex=False)
        self.process = context.Process(target=serve, args=(command[command.index("-f") :], env, cwd or ".", ready))
        self.process.start()
        ready.close()
        started.recv()
        self.pid = self.process.pid

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


def pytest_configure(config):
    if sys.platform == "linux":  # elsewhere, forking is unsafe or missing
        patch = pytest.MonkeyPatch()
        patch.setattr(local_provisioner, "launch_kernel", ForkedKernel)
        config.add_cleanup(patch.undo)
