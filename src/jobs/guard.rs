//! Turns a failure inside some work into an error, so that the level stays open.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::grid::paging;

/// A failure that is no bug, raised where no error can be returned.
struct Abandoned(String);

/// Ends the work that [`catch_panic`] is running, with this cause.
pub(crate) fn abandon(cause: String) -> ! {
    resume_unwind(Box::new(Abandoned(cause)))
}

/// After an error, whatever `work` was changing may be half changed, so give it a clone.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if let Some(Abandoned(cause)) = payload.downcast_ref() {
            return cause.clone();
        }
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        format!("the work stopped on a fault in Landwright: {}", message.unwrap_or("no cause was given"))
    })
}

/// As [`catch_panic`], and it also fails if samples were lost from the spill file meanwhile.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let losses = paging::losses();
    let result = catch_panic(work)?;
    paging::check_none_lost_since(losses)?;
    Ok(result)
}
