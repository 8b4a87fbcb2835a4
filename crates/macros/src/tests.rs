//! What the macros refuse, in which words, and at which token.

use proc_macro2::TokenStream;

fn refusal(expand: fn(TokenStream) -> syn::Result<TokenStream>, source: &str) -> (String, String) {
    let error = expand(source.parse().unwrap()).expect_err(source);
    (source[error.span().byte_range()].to_owned(), error.to_string())
}

#[test]
fn op_points_at_what_it_cannot_run() {
    let bound = "a loop in op! needs a bound: use `for` over a range, with `break`";
    let other = "op! cannot run this expression on a device";
    for (source, token, message) in [
        (
            "|v: f32| v * decay",
            "decay",
            "`decay` is not captured: list it first, as in `op!([decay] |..| ..)`",
        ),
        (
            "|v: f32| twice(v)",
            "twice",
            "`twice` is not captured: list it first, as in `op!([twice] |..| ..)`",
        ),
        (
            "|v: u8| { { let w = v; } w }",
            "w",
            "`w` is not captured: list it first, as in `op!([w] |..| ..)`",
        ),
        ("|mut v: u8| { while v > 9 { v /= 2 } v }", "while", bound),
        ("|v: u8| loop {}", "loop", bound),
        (
            "|v: u8| { for i in v.. {} v }",
            "v..",
            "a loop in op! goes over `a..b` or `a..=b`, or their `.rev()`",
        ),
        (
            "|n: u64| { for i in 0..2 * (n - 1) {} n }",
            "n",
            "a loop's bounds cannot vary with the parameters: end it at `n.min(LIMIT)`, or `break`",
        ),
        ("|v: u8| match v { _ => v }", "match", "op! has no `match`: use `if`"),
        ("|v: u8| { println!(); v }", "println", "op! cannot call a macro"),
        ("|v: u8| *&v", "*&v", "op! has no references"),
        (
            "|&v: &u8| v",
            "&v",
            "op! binds by value: use a name, `_`, or a tuple, array or struct of them",
        ),
        ("|v: u8| { let w; v }", "let w;", "a `let` in op! needs a value, and has no `else`"),
        ("[k] |v: u8| { k = v; v }", "k", "op! assigns only to its own variables and their parts"),
        ("|v: u8| { fn f() {} v }", "fn f() {}", "define items outside op!"),
        ("|v: u8| \"text\"", "\"text\"", other),
        ("|v: u8| unsafe { v }", "unsafe { v }", other),
        ("|| 1", "|| 1", "an operator takes one to four parameters"),
        ("a + b", "a + b", "expected a closure, as in `op!(|a: f32, b: f32| a + b)`"),
    ] {
        assert_eq!(refusal(crate::closure::expand, source), (token.into(), message.into()));
    }
}

#[test]
fn only_a_struct_with_fields_is_an_element() {
    for source in ["enum E { A }", "struct E;", "union E { a: u8 }"] {
        let expected = ("E".into(), "an element is a struct with at least one field".into());
        assert_eq!(refusal(crate::derive::expand, source), expected);
    }
}

#[test]
fn built_in_operators_are_recognised_only_when_spelled_whole() {
    let spelled = |source: &str| {
        let closure: syn::ExprClosure = syn::parse_str(source).unwrap();
        crate::spelling::built_in(&closure.inputs.iter().collect::<Vec<_>>(), &closure.body)
    };
    assert_eq!(spelled("|a, b| { (b + a) }"), Some("Sum"));
    assert_eq!(spelled("|a, b| a.max(b)"), Some("Max"));
    assert_eq!(spelled("|a, b| a - b"), Some("Sub"));
    for other in ["|a, b| b - a", "|a, b| a + a", "|a, b| a + b + 1", "|a, b| a / b"] {
        assert_eq!(spelled(other), None, "{other}");
    }
}
