//! The limits that a profile sets on its output.

use assetc_runtime::diagnostic::Diagnostic;

use super::Output;
use crate::build::PageSummary;
use crate::hints::counted;
use crate::project::Project;

pub fn check(project: &Project, pages: &[PageSummary], output: &Output<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    if project.profile.budget.iter().all(Option::is_none) {
        return errors;
    }
    let amounts = [
        ("the output has", pages.len() as u64, "page"),
        ("on a GPU the textures take", pages.iter().map(|page| page.gpu_bytes).sum(), "byte"),
        ("the output's files take", output.all().map(|file| file.data.size()).sum(), "byte"),
    ];
    for (limit, (what, amount, unit)) in project.profile.budget.iter().zip(amounts) {
        if let Some((limit, span)) = limit
            && amount > *limit
        {
            let amount = counted(amount as usize, unit);
            let limit = counted(*limit as usize, unit);
            let message = format!("{what} {amount}, and the budget is {limit}");
            let profile = &project.profile.name;
            let hint = format!(
                "`assetc report --profile {profile}` shows where it goes; or raise the budget"
            );
            let error = Diagnostic::error("over-budget", message).hint(hint);
            errors.push(project.document.locate(error, span.clone()));
        }
    }
    errors
}
