//! Recognises a body that spells a built-in operator, which has tuned kernels already.

use syn::{BinOp, Expr, Ident, Pat, Stmt};

/// The name of the operator in `scanfold::ops`.
pub fn built_in(parameters: &[&Pat], body: &Expr) -> Option<&'static str> {
    let [Pat::Ident(first), Pat::Ident(second)] = parameters else { return None };
    let (name, left, right) = match bare(body) {
        Expr::Binary(binary) => {
            let name = match binary.op {
                BinOp::Add(_) => "Sum",
                BinOp::Sub(_) => "Sub",
                BinOp::Mul(_) => "Product",
                BinOp::BitAnd(_) | BinOp::And(_) => "BitAnd",
                BinOp::BitOr(_) | BinOp::Or(_) => "BitOr",
                BinOp::BitXor(_) => "BitXor",
                _ => return None,
            };
            (name, &*binary.left, &*binary.right)
        }
        Expr::MethodCall(call) if call.args.len() == 1 => {
            let name = match call.method.to_string().as_str() {
                "wrapping_add" => "Sum",
                "wrapping_sub" => "Sub",
                "wrapping_mul" => "Product",
                "min" => "Min",
                "max" => "Max",
                _ => return None,
            };
            (name, &*call.receiver, &call.args[0])
        }
        _ => return None,
    };
    let operands = (variable(left)?, variable(right)?);
    let is_swapped = name != "Sub" && operands == (&second.ident, &first.ident);
    (operands == (&first.ident, &second.ident) || is_swapped).then_some(name)
}

fn variable(expression: &Expr) -> Option<&Ident> {
    match bare(expression) {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

/// Without the brackets around it.
pub fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        Expr::Block(block) if block.label.is_none() => match &block.block.stmts[..] {
            [Stmt::Expr(inner, None)] => bare(inner),
            _ => expression,
        },
        _ => expression,
    }
}
