//! `assetc world pages`.

use std::io::Write;

use assetc_runtime::draw::{Camera, PageView};
use assetc_runtime::world::Rect;

use super::args::PageArgs;
use super::open_world::OpenWorld;
use super::row::Field;
use super::table::Table;
use crate::cli::CommandResult;

const COLUMNS: [&str; 5] = ["atlas", "page", "bytes", "gpu_bytes", "file"];

pub fn run(mut opened: OpenWorld, args: &PageArgs, out: &mut impl Write) -> CommandResult {
    let index = opened.take_index()?;
    let camera = args.area.map_or(Camera::without_parallax(Rect::EVERYWHERE), Camera::new);
    let mut view = PageView::new(&index);
    let updated = match &opened.save {
        Some((_, save)) => view.update(save, camera, args.margin),
        None => view.update(&*opened.world, camera, args.margin),
    };
    updated.map_err(|error| opened.error(error))?;

    let mut table = Table::start(&COLUMNS, args.search.json, args.count, out)?;
    for (((atlas, number), page), at) in index.page_names().zip(index.pages()).zip(0..) {
        if view.contains(at) {
            table.add(&[
                Field::Text(Some(atlas)),
                Field::Integer(number.into()),
                Field::Integer(page.bytes as i64),
                Field::Integer(page.gpu_bytes as i64),
                Field::Text(Some(&page.color)),
            ])?;
        }
    }
    Ok(table.finish()?)
}
