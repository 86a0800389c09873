//! A plan as the text of a manifest.

use assetc_pipeline::hints::counted;

use super::names::Role;
use super::rules::{Layer, Rule, literal};
use super::{Models, Plan, World};

const USUAL_PAGE: usize = 2048;

pub fn text(plan: &Plan) -> String {
    let mut project = format!(
        "# `assetc build` builds this, and `assetc watch --serve` shows it as you work.\n\n\
         [project]\nname = {}  # saves know their world by this, so settle it early\n",
        quoted(&plan.name)
    );
    project.extend(plan.out.iter().map(|out| format!("out = {}\n", quoted(out))));
    let mut tables = vec![project];
    tables.extend(plan.rules.iter().enumerate().map(|(number, each)| rule(each, number == 0)));
    tables.extend(plan.models.iter().map(models));
    if plan.longest_side > USUAL_PAGE {
        let (side, page) = (plan.longest_side, plan.longest_side.next_power_of_two());
        tables.push(format!("[atlas.main]\nmax_size = {page}  # a picture has a side of {side}\n"));
    }
    tables.extend(plan.worlds.iter().map(world));
    tables.join("\n")
}

fn rule(rule: &Rule, is_first: bool) -> String {
    let mut lines = vec![match &rule.id {
        Some(id) => format!("[[sprites]]\nid = {}", quoted(id)),
        None => format!("[[sprites]]  # {}", counted(rule.sprites, "sprite")),
    }];
    let about_id = if is_first && rule.id.is_none() { "  # {id} may span folders" } else { "" };
    lines.push(format!("color = {}{about_id}", quoted(&rule.color)));
    lines.extend(rule.layers.iter().map(|(role, each)| layer(*role, each)));
    if !rule.prefix.is_empty() {
        lines.push(format!("prefix = {}", quoted(&rule.prefix)));
    }
    let globs = rule.exclude.iter().map(|glob| quoted(glob));
    match &rule.exclude[..] {
        [] => {}
        [glob] => lines.push(format!("exclude = [{}]", quoted(glob))),
        _ => lines.push(format!("exclude = [\n    {},\n]", Vec::from_iter(globs).join(",\n    "))),
    }
    if is_first {
        lines.push(
            "# supersample = 4  # if the art is 4 times the size that it has in the game".into(),
        );
        lines.push("# pivot = [0.5, 1.0]  # to place a sprite by its foot, not its centre".into());
    }
    lines.join("\n") + "\n"
}

fn layer(role: Role, layer: &Layer) -> String {
    let (key, file) = (role.key(), quoted(&layer.file));
    let default = match role {
        _ if !layer.is_optional => "",
        Role::Ao => ", default = 1.0",
        _ => ", default = 0.0",
    };
    match (default, if layer.is_srgb { ", transfer = \"srgb\"" } else { "" }) {
        ("", "") => format!("{key} = {file}"),
        (default, transfer) => format!("{key} = {{ file = {file}{default}{transfer} }}"),
    }
}

fn models(models: &Models) -> String {
    let table = format!("[[sprites]]\nblend = {}\n", quoted(&models.pattern));
    match models.are_rendered {
        true => table,
        false => {
            commented("To have Blender render these, with it on PATH or in ASSETC_BLENDER:", &table)
        }
    }
}

pub fn world(world: &World) -> String {
    let table =
        format!("[world.{}]\nplacements = [{}]\n", world.name, quoted(&literal(&world.file)));
    match &world.error {
        None => table,
        Some(error) => commented(&format!("Mend this first: {error}"), &table),
    }
}

fn commented(why: &str, table: &str) -> String {
    let why = why.replace(char::is_control, " ");
    [&*why].into_iter().chain(table.lines()).map(|line| format!("# {line}\n")).collect()
}

/// A string on one line. It has no `\n` or the like, which in a path is read as a folder's mark.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
