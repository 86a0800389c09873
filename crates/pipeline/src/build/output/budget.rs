//! The limits that a profile sets on its output, and on each view of its worlds.

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::scan::{Numbers, pages_by_name};
use assetc_runtime::index::Page;
use rayon::prelude::*;

use super::Output;
use crate::build::engine::context::{Context, Stop};
use crate::build::steps::worlds::BuiltWorld;
use crate::build::steps::worst_views;
use crate::hints::counted;
use crate::project::Project;
use crate::project::budget::Limit;

/// Pages past this many are not named in an error.
const MAX_PAGES_NAMED: usize = 16;

pub fn check(project: &Project, output: &Output<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let limits = &project.profile.budget.output;
    if limits.is_empty() {
        return errors;
    }
    let pages = || output.index.pages();
    let gpu_bytes = pages().map(|page| page.gpu_bytes).sum();
    let bytes = output.all().map(|file| file.data.size()).sum();
    for (limit, what, amount, unit) in [
        (&limits.pages, "the output has", pages().count() as u64, "page"),
        (&limits.gpu_memory, "on a GPU the textures take", gpu_bytes, "byte"),
        (&limits.bytes, "the output's files take", bytes, "byte"),
    ] {
        if let Some(limit) = limit
            && amount > limit.amount
        {
            let amount = counted(amount as usize, unit);
            let allowed = counted(limit.amount as usize, unit);
            let message = format!("{what} {amount}, and the budget is {allowed}");
            let profile = &project.profile.name;
            let hint = format!(
                "`assetc report --profile {profile}` shows where it goes; or raise the budget"
            );
            let error = Diagnostic::error("over-budget", message).hint(hint);
            errors.push(project.document.locate(error, limit.span.clone()));
        }
    }
    errors
}

/// One of the limits on a view.
struct ViewLimit<'a> {
    key: &'static str,
    limit: &'a Limit,
    size: [u32; 2],
    /// What each page counts for.
    costs: Vec<u64>,
    unit: &'static str,
    /// What follows an amount in a message.
    what: &'static str,
}

/// Returns an error for each limit that each world exceeds from some camera position.
pub fn check_views(
    context: &Context<'_>,
    worlds: &[(&str, &BuiltWorld)],
    output: &Output<'_>,
) -> Result<Vec<Diagnostic>, Stop> {
    let budget = &context.project.profile.budget;
    let Some(size) = budget.view_size else { return Ok(Vec::new()) };
    let costs = |cost: fn(&Page) -> u64| Vec::from_iter(output.index.pages().map(cost));
    let mut limits = Vec::new();
    for (key, limit, costs, unit, what) in [
        ("pages", &budget.view.pages, costs(|_| 1), "page", ""),
        ("gpu_memory", &budget.view.gpu_memory, costs(|page| page.gpu_bytes), "byte", " on a GPU"),
        ("bytes", &budget.view.bytes, costs(|page| page.bytes), "byte", " of files"),
    ] {
        if let Some(limit) = limit {
            limits.push(ViewLimit { key, limit, size, costs, unit, what });
        }
    }
    let pages = pages_by_name(&output.index);
    let cases =
        worlds.par_iter().flat_map(|world| limits.par_iter().map(move |limit| (world, limit)));
    let errors = cases
        .map(|(&(name, world), limit)| check_view(context, name, world, limit, &pages, output));
    Ok(errors.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn check_view(
    context: &Context<'_>,
    name: &str,
    world: &BuiltWorld,
    &ViewLimit { key, limit, size, ref costs, unit, what }: &ViewLimit<'_>,
    pages: &Numbers,
    output: &Output<'_>,
) -> Result<Option<Diagnostic>, Stop> {
    let step = format!("{name} {key}");
    let worst = worst_views::find(context, &step, world, pages, costs, size, limit.amount)?;
    let Some(worst) = worst else { return Ok(None) };

    let amount: u64 = worst.pages.iter().map(|&page| costs[page as usize]).sum();
    let page_names = Vec::from_iter(output.index.page_names());
    let mut listed = Vec::new();
    for &page in worst.pages.iter().take(MAX_PAGES_NAMED) {
        let (atlas, number) = page_names[page as usize];
        listed.push(format!("{atlas}/{number}"));
    }
    if worst.pages.len() > listed.len() {
        listed.push(format!("and {} more", worst.pages.len() - listed.len()));
    }
    let view = worst.view.edges().map(|edge| edge.to_string()).join(",");
    let message = format!(
        "in the world `{name}`, the view {view} needs {}{what}, and the budget is {}; its pages are {}",
        counted(amount as usize, unit),
        counted(limit.amount as usize, unit),
        listed.join(", ")
    );
    let hint = "place fewer different sprites there, set `group = \"world\"` on their atlases, \
                or raise the budget";
    let error = Diagnostic::error("over-budget", message).hint(hint);
    Ok(Some(context.project.document.locate(error, limit.span.clone())))
}
