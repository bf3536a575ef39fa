//! The window. Each module here imports only from those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `theme`, `widgets`, `log`, `task` | Plain egui parts that know no level |
//! | `actions` | What a menu, a button or a shortcut can ask for |
//! | `context` | The editor, with the selection, the camera and the settings; the way by which edits are made |
//! | `controls`, `forms` | Buttons for actions, and rows that several forms share |
//! | `tools` | What the left button does in the viewport: each tool with its options, drag and hints |
//! | `teamwork`, `viewport`, `files` | Comparing and merging, the picture, and opening and saving |
//! | `panels`, `dialogs` | The rest of what is on screen |
//! | `window` | One frame, which joins all of them |

mod actions;
mod context;
mod controls;
pub(crate) mod desktop;
mod dialogs;
mod files;
mod forms;
mod log;
mod panels;
mod task;
mod teamwork;
#[cfg(test)]
mod tests;
mod theme;
mod tools;
mod viewport;
mod widgets;
mod window;

pub(crate) use window::{Headless, run};
