//! Long work, which releases the GIL and ends on Ctrl-C.

use pyo3::prelude::*;
use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

/// How often Python's signal handlers get their turn.
const INTERVAL: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

fn check_signals() -> PyResult<()> {
    Python::attach(|py| py.check_signals())
}

/// Does work that often asks whether to stop.
pub fn asking<T: Send>(
    py: Python,
    work: impl FnOnce(&mut dyn FnMut() -> bool) -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        let (mut checked, mut signal) = (Instant::now(), Ok(()));
        let result = work(&mut || {
            if signal.is_ok() && checked.elapsed() > INTERVAL {
                (signal, checked) = (check_signals(), Instant::now());
            }
            signal.is_err()
        });
        signal.map(|()| result)
    })
}

/// Does work on a thread of its own. On Ctrl-C this sets the work's flag, and returns at once.
pub fn apart<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static,
) -> PyResult<T> {
    py.detach(|| {
        let (is_abandoned, (sender, receiver)) =
            (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let flag = Arc::clone(&is_abandoned);
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || drop(sender.send(work(flag))))?;
        loop {
            match receiver.recv_timeout(INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => {
                    check_signals().inspect_err(|_| is_abandoned.store(true, Ordering::Relaxed))?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    resume_unwind(worker.join().expect_err("only a panic sends no result"))
                }
            }
        }
    })
}
