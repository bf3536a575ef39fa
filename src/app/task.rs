//! Work on a thread of its own, which wakes the window when it ends.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

const CRASHED: &str = "a background task stopped unexpectedly";

pub(crate) struct Task<T>(Receiver<Result<T, String>>);

impl<T: Send + 'static> Task<T> {
    pub(crate) fn spawn<E: ToString>(
        ctx: &egui::Context,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Self {
        let ((sender, receiver), ctx) = (channel(), ctx.clone());
        std::thread::spawn(move || {
            sender.send(work().map_err(|error| error.to_string())).ok();
            ctx.request_repaint();
        });
        Self(receiver)
    }

    pub(crate) fn finished(&self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(CRASHED.to_owned())),
        }
    }

    pub(crate) fn wait(self) -> Result<T, String> {
        self.0.recv().unwrap_or_else(|_| Err(CRASHED.to_owned()))
    }
}
