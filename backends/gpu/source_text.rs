//! The source of a kernel that is compiled at run time: the crate's own headers, as one text.

macro_rules! headers {
    ($($path:literal),*) => { [$(include_str!(concat!("../../cpp/", $path))),*] };
}

/// Each follows those that it includes.
const HEADERS: &[&str] = &headers![
    "target.hpp",
    "kernels/args.h",
    "kernels/words.hpp",
    "math/wide.hpp",
    "math/half.hpp",
    "math/integer.hpp",
    "math/float.hpp",
    "math/cast.hpp",
    "math/order.hpp",
    "kernels/functions.hpp",
    "kernels/pack.hpp",
    "kernels/memory.hpp",
    "kernels/input.hpp",
    "kernels/output.hpp",
    "kernels/operators.hpp",
    "kernels/shapes.hpp",
    "kernels/warp.hpp",
    "kernels/lane.hpp",
    "kernels/span.hpp",
    "kernels/span_scan.hpp",
    "kernels/tagged.hpp",
    "kernels/look_back.hpp",
    "kernels/scan.hpp",
    "kernels/pages.hpp",
    "kernels/reduce.hpp",
    "kernels/edges.hpp",
    "kernels/tile.hpp",
    "kernels/spare_tile.hpp",
    "kernels/locate.hpp",
    "kernels/cuts.hpp",
    "kernels/partial.hpp",
    "kernels/crossings.hpp",
    "kernels/pieces.hpp",
    "kernels/rows.hpp",
    "kernels/short_rows.hpp",
    "kernels/columns.hpp",
    "kernels/narrow_columns.hpp",
    "kernels/column_chain.hpp",
    "kernels/tile_scan.hpp",
    "kernels/tile_difference.hpp",
    "shim/entry.hpp"
];

pub fn source_text(name: &str, definitions: &str, width: u32) -> String {
    let is_own_include =
        |line: &str| line.starts_with("#include \"") || line.starts_with("#include <scanfold/");
    let headers = [scanfold_probe::DETECT_HEADER].into_iter().chain(HEADERS.iter().copied());
    let lines = headers.flat_map(str::lines).filter(|line| !is_own_include(line));
    let mut text: String = lines.flat_map(|line| [line, "\n"]).collect();
    text += &format!(
        "#define SF_WIDTH {width}\n\
         namespace scanfold {{\n{definitions}using Generated = Entry<{name}>::Kernel<SF_WIDTH>;\n}}\n\
         using scanfold::Generated;\n"
    );
    text + include_str!("../../cpp/shim/generated.inc")
}
