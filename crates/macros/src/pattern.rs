//! The patterns of parameters and `let`.

use syn::{Error, Ident, Pat, Result, Type};

/// The pattern without its type, and the type.
pub fn untyped(pattern: &Pat) -> (&Pat, Option<&Type>) {
    match pattern {
        Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
        _ => (pattern, None),
    }
}

/// The names that a pattern binds, and a copy without `mut`, which a reference can match.
pub fn bindings(pattern: &Pat) -> Result<(Vec<Ident>, Pat)> {
    let (mut names, mut borrowing) = (Vec::new(), pattern.clone());
    collect(&mut borrowing, &mut names)?;
    Ok((names, borrowing))
}

fn collect(pattern: &mut Pat, names: &mut Vec<Ident>) -> Result<()> {
    let parts: Vec<&mut Pat> = match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
            name.mutability = None;
            names.push(name.ident.clone());
            return Ok(());
        }
        Pat::Wild(_) | Pat::Rest(_) => return Ok(()),
        Pat::Paren(inner) => vec![&mut inner.pat],
        Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
        Pat::Slice(array) => array.elems.iter_mut().collect(),
        Pat::Struct(record) => record.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        _ => {
            let message =
                "op! binds by value: use a name, `_`, or a tuple, array or struct of them";
            return Err(Error::new_spanned(pattern, message));
        }
    };
    parts.into_iter().try_for_each(|part| collect(part, names))
}
