//! A progress bar on standard error, which is drawn only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Starts a progress bar. Its line is cleared when it is dropped.
pub fn start(label: &'static str, total: Option<usize>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total as u64),
            "{spinner} {msg}: {pos}/{len}",
        ),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}: {pos}"),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
