//! Writing a plan as the text of a manifest.

use assetc_pipeline::hints::counted;

use super::names::Role;
use super::rules::{Rule, literal};
use super::sprites::SpriteMap;
use super::{Models, Plan, PlannedWorld};

const DEFAULT_PAGE_SIZE: usize = 2048;

pub fn text(plan: &Plan) -> String {
    let mut project = format!(
        "# `assetc build` builds this, and `assetc watch --serve` shows it as you work.\n\n\
         [project]\nname = {}  # saves identify their world by this, so choose it early\n",
        quoted(&plan.name)
    );
    if let Some(out) = &plan.out {
        project += &format!("out = {}\n", quoted(out));
    }
    let mut tables = vec![project];
    tables.extend(plan.rules.iter().enumerate().map(|(number, each)| rule(each, number == 0)));
    if let Some(found) = &plan.models {
        tables.push(models(found));
    }
    if plan.longest_side > DEFAULT_PAGE_SIZE {
        let side = plan.longest_side;
        let page = side.next_power_of_two();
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

fn layer(role: Role, layer: &SpriteMap) -> String {
    let key = role.key();
    let file = quoted(&layer.file);
    let mut settings = String::new();
    if layer.is_optional {
        settings += if role == Role::Ao { ", default = 1.0" } else { ", default = 0.0" };
    }
    if layer.is_srgb {
        settings += ", transfer = \"srgb\"";
    }
    if settings.is_empty() {
        format!("{key} = {file}")
    } else {
        format!("{key} = {{ file = {file}{settings} }}")
    }
}

fn models(models: &Models) -> String {
    let table = format!("[[sprites]]\nblend = {}\n", quoted(&models.pattern));
    if models.are_rendered {
        return table;
    }
    commented("To have Blender render these, with it on PATH or in ASSETC_BLENDER:", &table)
}

pub fn world(world: &PlannedWorld) -> String {
    let table =
        format!("[world.{}]\nplacements = [{}]\n", world.name, quoted(&literal(&world.file)));
    match &world.error {
        None => table,
        Some(error) => commented(&format!("Fix this first: {error}"), &table),
    }
}

fn commented(why: &str, table: &str) -> String {
    let why = why.replace(char::is_control, " ");
    [&*why].into_iter().chain(table.lines()).map(|line| format!("# {line}\n")).collect()
}

/// Returns a TOML string. It avoids escapes like `\n`, which the manifest reader takes for a
/// mistyped Windows path.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
