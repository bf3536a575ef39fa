//! `landwright check`.

use std::path::Path;

use serde_json::json;

use super::{Failure, Verdict};
use crate::editor::session::check::{self, Finding, Kind};
use crate::editor::session::project::Places;

pub(super) fn check(places: &Places, path: &Path, as_json: bool) -> Result<Verdict, Failure> {
    let findings = check::files(places, path)?;
    let is_refused = findings.iter().any(|finding| finding.kind == Kind::Refused);
    let file = |finding: &Finding| {
        let file = finding.file.as_deref().unwrap_or(path);
        file.strip_prefix(&places.current).unwrap_or(file).display().to_string()
    };
    let printed = if as_json {
        let describe = |finding: &Finding| {
            let entities = Vec::from_iter(finding.entities.iter().map(|(id, _)| id));
            json!({"kind": finding.kind, "file": file(finding), "entities": entities, "message": finding.message()})
        };
        format!("{}\n", json!({"opens": !is_refused, "findings": Vec::from_iter(findings.iter().map(describe))}))
    } else {
        let line = |finding: &Finding| format!("{}: {}: {}\n", finding.kind.words(), file(finding), finding.message());
        let verdict = if is_refused { "will refuse" } else { "will open" };
        findings.iter().map(line).collect::<String>() + &format!("JARVIG {verdict} {}\n", path.display())
    };
    Ok(Verdict { printed, is_adverse: is_refused })
}
