//! The chart of every table in a folder: a panel for each, with a bar for each family's mean.

use crate::Outcome;
use crate::table::{means_of, title_of};
use std::fmt::Write;
use std::path::{Path, PathBuf};

const PANEL: [usize; 2] = [400, 190];
const LABEL_WIDTH: usize = 130;
const ROW_HEIGHT: usize = 22;
const PIXELS_PER_SPEEDUP: f64 = 50.0;

pub fn draw(folder: &Path) -> Outcome {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<_, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort_by(|a, b| b.cmp(a));
    let mut tables: Vec<String> =
        paths.iter().map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    tables.retain(|table| means_of(table).next().is_some());

    let (width, height) = (2 * PANEL[0], 30 + tables.len().div_ceil(2) * PANEL[1]);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="10" y="20">Speed-up over the fastest peer of each case, as geometric means. The dashed line is the peer.</text>
"#
    );
    for (index, table) in tables.iter().enumerate() {
        writeln!(
            svg,
            r#"<g transform="translate({} {})">"#,
            index % 2 * PANEL[0],
            30 + index / 2 * PANEL[1]
        )?;
        writeln!(
            svg,
            r#"<text x="10" y="20" font-weight="bold">{}</text>"#,
            escaped(title_of(table))
        )?;
        let mut top = 30;
        for (family, mean) in means_of(table) {
            let (length, colour) = (
                mean * PIXELS_PER_SPEEDUP,
                if family == "overall" { "#b4500f" } else { "#2f6fae" },
            );
            let (baseline, end) = (top + 13, LABEL_WIDTH as f64 + length + 5.0);
            writeln!(
                svg,
                r#"<text x="{}" y="{baseline}" text-anchor="end">{}</text>"#,
                LABEL_WIDTH - 6,
                escaped(family)
            )?;
            writeln!(
                svg,
                r#"<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.0}" height="17" fill="{colour}"/>"#
            )?;
            writeln!(svg, r#"<text x="{end:.0}" y="{baseline}">{mean:.2}x</text>"#)?;
            top += ROW_HEIGHT;
        }
        let peer = LABEL_WIDTH as f64 + PIXELS_PER_SPEEDUP;
        writeln!(svg, r#"<path d="M{peer} 26V{top}" stroke="black" stroke-dasharray="3"/></g>"#)?;
    }
    Ok(std::fs::write(folder.join("speed.svg"), svg + "</svg>\n")?)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
