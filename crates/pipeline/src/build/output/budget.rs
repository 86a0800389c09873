//! The limits that a profile sets on its output.

use assetc_runtime::diagnostic::Diagnostic;

use crate::build::PageSummary;
use crate::build::output::Output;
use crate::hints::counted;
use crate::project::Project;

pub fn check(project: &Project, pages: &[PageSummary], output: &Output<'_>) -> Vec<Diagnostic> {
    if project.profile.budget.iter().all(Option::is_none) {
        return Vec::new();
    }
    let file_bytes: u64 = output.files.values().map(|file| file.size()).sum();
    let spent = [
        ("the output has", pages.len() as u64, "page"),
        ("on a GPU the textures take", pages.iter().map(|page| page.gpu_bytes).sum(), "byte"),
        ("the output's files take", file_bytes + output.index().size(), "byte"),
    ];
    let overspent = |(limit, (what, spent, unit)): (&Option<(u64, _)>, (&str, u64, &str))| {
        let (limit, span) = limit.clone().filter(|(limit, _)| spent > *limit)?;
        let [spent, limit] = [spent, limit].map(|amount| counted(amount as usize, unit));
        let error =
            Diagnostic::error("over-budget", format!("{what} {spent}, and the budget is {limit}"));
        let hint = format!(
            "`assetc report --profile {}` shows where it goes; or raise the budget",
            project.profile.name
        );
        Some(project.document.locate(error.hint(hint), span))
    };
    project.profile.budget.iter().zip(spent).filter_map(overspent).collect()
}
