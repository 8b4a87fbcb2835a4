//! Rewrites an operator's body. Every operation becomes a call of one name with one signature in
//! both modes, so rustc infers the same types for both.

use crate::pattern;
use crate::spelling::bare;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, Ident, Lit, Member, Pat, Result, Stmt, Type, UnOp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Computes the result.
    Native,
    /// Writes the device's source: every branch runs once, on symbols.
    Traced,
}

pub struct Expander<'a> {
    mode: Mode,
    captures: &'a [Ident],
    /// Each with whether it is a loop's counter that cannot change.
    variables: Vec<(Ident, bool)>,
    /// The captures that are operators.
    pub called: Vec<Ident>,
    /// What has the operations as methods.
    context: TokenStream,
}

/// A name that the body cannot see.
pub fn hidden(name: &str, number: usize) -> Ident {
    Ident::new(&format!("{name}_{number}"), Span::mixed_site())
}

fn refuse<T>(tokens: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

fn not_captured<T>(name: &Ident) -> Result<T> {
    refuse(name, format!("`{name}` is not captured: list it first, as in `op!([{name}] |..| ..)`"))
}

fn is_lower_case(name: &Ident) -> bool {
    !name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

fn is_literal(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
        }
        Expr::Unary(unary) => {
            matches!((&unary.op, bare(&unary.expr)), (UnOp::Neg(_), Expr::Lit(_)))
        }
        _ => false,
    }
}

/// The function for an operator, and whether the operator assigns.
fn function_of(operator: &BinOp) -> Option<(&'static str, bool)> {
    let text = operator.to_token_stream().to_string();
    let functions = [
        ("==", "eq"),
        ("!=", "ne"),
        ("<", "lt"),
        ("<=", "le"),
        (">", "gt"),
        (">=", "ge"),
        ("+", "add"),
        ("-", "sub"),
        ("*", "mul"),
        ("/", "div"),
        ("%", "rem"),
        ("&", "bit_and"),
        ("|", "bit_or"),
        ("^", "bit_xor"),
        ("<<", "shift_left"),
        (">>", "shift_right"),
    ];
    let find = |text: &str| functions.iter().find(|entry| entry.0 == text).map(|entry| entry.1);
    find(&text).map(|name| (name, false)).or_else(|| Some((find(text.strip_suffix('=')?)?, true)))
}

impl<'a> Expander<'a> {
    pub fn new(mode: Mode, captures: &'a [Ident]) -> Self {
        let context = match mode {
            Mode::Native => quote!(::scanfold::__private::InOperator),
            Mode::Traced => hidden("tracer", 0).into_token_stream(),
        };
        Self { mode, captures, variables: Vec::new(), called: Vec::new(), context }
    }

    fn is_variable(&self, name: &Ident) -> bool {
        self.variables.iter().any(|known| known.0 == *name)
    }

    /// Kernels also call an operator on padding, so no value of a parameter may make a loop endless.
    fn check_bound(&self, bound: TokenStream) -> Result<()> {
        let tokens: Vec<TokenTree> = bound.into_iter().collect();
        let text = |at: usize| tokens.get(at).map(ToString::to_string).unwrap_or_default();
        tokens.iter().enumerate().try_for_each(|(at, token)| match token {
            TokenTree::Group(group) => self.check_bound(group.stream()),
            TokenTree::Ident(name) if text(at.wrapping_sub(1)) != "." && text(at + 1) + &text(at + 2) + &text(at + 3) != ".len()" => {
                match self.variables.iter().rfind(|known| known.0 == *name) {
                    Some((_, false)) => refuse(name, "a loop's bounds cannot vary with the parameters: end it at `n.min(LIMIT)`, or `break`"),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        })
    }

    fn either(&self, native: TokenStream, traced: TokenStream) -> TokenStream {
        if self.mode == Mode::Native { native } else { traced }
    }

    fn call(&self, name: &str, span: Span, arguments: TokenStream) -> TokenStream {
        let (context, name) = (&self.context, Ident::new(name, span));
        quote_spanned!(span=> #context.#name(#arguments))
    }

    fn values<'e>(&mut self, list: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<TokenStream>> {
        list.into_iter().map(|expression| self.value(expression)).collect()
    }

    /// A statement that gives `value` the names in `pattern`.
    pub fn bind(
        &mut self,
        pattern: &Pat,
        ty: Option<&Type>,
        value: TokenStream,
    ) -> Result<TokenStream> {
        let (names, borrowing) = pattern::bindings(pattern)?;
        self.variables.extend(names.iter().map(|name| (name.clone(), false)));
        let (context, whole) = (&self.context, hidden("whole", 0));
        let ty = ty.map_or(quote!(_), |ty| quote!(#ty));
        Ok(self.either(
            quote!(let #pattern: #ty = #value;),
            quote! {
                let #whole: ::scanfold::__private::Symbol<#ty> = #value;
                #(let #names = #context.read(#whole.part(|#borrowing| #names));)*
            },
        ))
    }

    pub fn value(&mut self, expression: &Expr) -> Result<TokenStream> {
        let context = self.context.clone();
        Ok(match expression {
            _ if is_literal(expression) => self.constant(bare(expression).to_token_stream()),
            Expr::Paren(inner) => self.value(&inner.expr)?,
            Expr::Group(inner) => self.value(&inner.expr)?,
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) if self.is_variable(name) || self.captures.contains(name) => {
                    self.read(quote!(#name))
                }
                Some(name) if is_lower_case(name) => return not_captured(name),
                _ => self.constant(quote!(const { #path })),
            },
            Expr::Const(block) => self.constant(quote!(#block)),
            Expr::Field(_) | Expr::Index(_) => {
                let place = self.place(expression, false)?;
                self.read(place)
            }
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(sign) => {
                    let operand = self.value(&unary.expr)?;
                    self.call("neg", sign.span, operand)
                }
                UnOp::Not(sign) => {
                    let operand = self.value(&unary.expr)?;
                    self.call("bit_not", sign.span, operand)
                }
                _ => return refuse(unary, "op! has no references"),
            },
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Assign(assign) => {
                let (value, place) = (self.value(&assign.right)?, self.place(&assign.left, true)?);
                self.either(quote!({ #place = #value }), quote!(#context.assign(#value, #place)))
            }
            Expr::Cast(cast) => self.cast(&cast.expr, &cast.ty)?,
            Expr::MethodCall(call) => {
                let arguments = self.values([&*call.receiver].into_iter().chain(&call.args))?;
                self.call(&call.method.to_string(), call.method.span(), quote!(#(#arguments),*))
            }
            Expr::Call(call) => self.function_call(call)?,
            Expr::Tuple(tuple) => {
                let fields = (0..).map(|at: usize| Member::from(at)).zip(&tuple.elems);
                self.record(fields.collect(), None, |values| quote!((#(#values,)*)))?
            }
            Expr::Struct(record) => {
                let fields = record.fields.iter().map(|field| (field.member.clone(), &field.expr));
                let members: Vec<&Member> =
                    record.fields.iter().map(|field| &field.member).collect();
                let path = &record.path;
                self.record(fields.collect(), record.rest.as_deref(), |values| {
                    let rest = values.get(members.len()).map(|rest| quote!(..#rest));
                    // Without the parentheses, clippy blames the caller for `name: name`.
                    quote!(#path { #(#members: (#values),)* #rest })
                })?
            }
            Expr::Array(array) => {
                let values = self.values(&array.elems)?;
                quote!(#context.array([#(#values),*]))
            }
            Expr::Repeat(repeat) => {
                let (value, len) = (self.value(&repeat.expr)?, &repeat.len);
                quote!(#context.array([#value; #len]))
            }
            Expr::Block(block) if block.label.is_none() => self.block(&block.block)?,
            Expr::If(branch) => {
                let (condition, yes) =
                    (self.value(&branch.cond)?, self.block(&branch.then_branch)?);
                let no = match &branch.else_branch {
                    Some((_, no)) => self.value(no)?,
                    None => self.either(quote!(), self.constant(quote!(()))),
                };
                self.branch(condition, yes, no)
            }
            Expr::ForLoop(repeat) if repeat.label.is_none() => self.for_loop(repeat)?,
            Expr::Break(jump) if jump.label.is_none() && jump.expr.is_none() => {
                self.either(quote!(#jump), quote!(#context.jump("break")))
            }
            Expr::Continue(jump) if jump.label.is_none() => {
                self.either(quote!(#jump), quote!(#context.jump("continue")))
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                let value = self.value(value)?;
                self.either(quote!(return #value), quote!(#context.finish(#value)))
            }
            Expr::While(syn::ExprWhile { while_token: syn::token::While { span }, .. })
            | Expr::Loop(syn::ExprLoop { loop_token: syn::token::Loop { span }, .. }) => {
                let message = "a loop in op! needs a bound: use `for` over a range, with `break`";
                return Err(Error::new(*span, message));
            }
            Expr::Match(choice) => {
                return refuse(choice.match_token, "op! has no `match`: use `if`");
            }
            Expr::Reference(_) => return refuse(expression, "op! has no references"),
            Expr::Macro(call) => return refuse(&call.mac.path, "op! cannot call a macro"),
            _ => return refuse(expression, "op! cannot run this expression on a device"),
        })
    }

    fn constant(&self, value: TokenStream) -> TokenStream {
        let context = &self.context;
        self.either(value.clone(), quote!(#context.constant(#value)))
    }

    fn read(&self, place: TokenStream) -> TokenStream {
        let context = &self.context;
        self.either(place.clone(), quote!(#context.read(#place)))
    }

    fn place(&mut self, expression: &Expr, is_written: bool) -> Result<TokenStream> {
        let context = self.context.clone();
        Ok(match expression {
            Expr::Paren(inner) => self.place(&inner.expr, is_written)?,
            Expr::Group(inner) => self.place(&inner.expr, is_written)?,
            Expr::Field(field) => {
                let (base, member) = (self.place(&field.base, is_written)?, &field.member);
                self.either(quote!(#base.#member), quote!(#base.part(|whole| &whole.#member)))
            }
            Expr::Index(index) => {
                // The index goes first, since it may read the array that is borrowed next.
                let (at, base) = (self.value(&index.index)?, self.place(&index.expr, is_written)?);
                match self.mode {
                    Mode::Traced => quote!(#context.at(#at, #base)),
                    Mode::Native if is_written => quote!((*#context.at_mut(#at, &mut #base))),
                    Mode::Native => quote!((*#context.at(#at, &#base))),
                }
            }
            Expr::Path(path)
                if path.path.get_ident().is_some_and(|name| self.is_variable(name)) =>
            {
                quote!(#path)
            }
            _ if is_written => {
                return refuse(expression, "op! assigns only to its own variables and their parts");
            }
            _ => {
                let value = self.value(expression)?;
                quote!((#value))
            }
        })
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Result<TokenStream> {
        let (span, context) = (binary.op.span(), self.context.clone());
        let Some((name, assigns)) = function_of(&binary.op) else {
            let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
            return Ok(match binary.op {
                BinOp::And(_) => self.branch(left, right, self.constant(quote!(false))),
                _ => self.branch(left, self.constant(quote!(true)), right),
            });
        };
        if !assigns {
            let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
            return Ok(self.call(name, span, quote!(#left, #right)));
        }
        let (value, place) = (self.value(&binary.right)?, self.place(&binary.left, true)?);
        let (right, target) = (hidden("right", 0), hidden("target", 0));
        let old = self.either(quote!(*#target), quote!(#context.read(#target)));
        let new = self.call(name, span, quote!(#old, #right));
        let update = self.either(
            quote!(let #target = &mut #place; *#target = #new;),
            quote!(let #target = #place; #context.assign(#new, #target)),
        );
        Ok(quote!({ let #right = #value; #update }))
    }

    fn cast(&mut self, operand: &Expr, ty: &Type) -> Result<TokenStream> {
        // Rust gives a bare literal the type that it is cast to, if that is a primitive.
        let name = ty.to_token_stream().to_string();
        let is_primitive = name.strip_prefix(['i', 'u', 'f']).is_some_and(|bits| {
            ["8", "32", "64", "128", "size"].contains(&bits) || (bits == "16" && name != "f16")
        });
        if is_primitive && is_literal(operand) {
            return Ok(self.constant(quote!((#operand as #ty))));
        }
        let (value, context) = (self.value(operand)?, &self.context);
        Ok(quote_spanned!(ty.span()=> #context.cast::<#ty, _>(#value)))
    }

    fn function_call(&mut self, call: &syn::ExprCall) -> Result<TokenStream> {
        let Expr::Path(syn::ExprPath { path, qself, .. }) = bare(&call.func) else {
            return refuse(&call.func, "op! calls only operators that it has captured");
        };
        let name = &path.segments.last().expect("a path has a segment").ident;
        if !is_lower_case(name) {
            let fields = (0..).map(|at: usize| Member::from(at)).zip(&call.args);
            return self.record(fields.collect(), None, |values| quote!(#path(#(#values),*)));
        }
        let owner = match (qself, path.segments.len()) {
            (Some(qself), 1) => qself.ty.to_token_stream(),
            (None, 1) if self.captures.contains(name) && !self.is_variable(name) => {
                self.called.push(name.clone());
                let (arguments, context) = (self.values(&call.args)?, &self.context);
                return Ok(quote!(#context.call(&#name, (#(#arguments,)*))));
            }
            (None, 1) => return not_captured(name),
            (_, count) => {
                let segments = path.segments.iter().take(count - 1);
                quote!(#(#segments)::*)
            }
        };
        if name == "from" && call.args.len() == 1 {
            return self.cast(&call.args[0], &syn::parse2(owner)?);
        }
        let (arguments, context) = (self.values(&call.args)?, &self.context);
        Ok(quote!(#context.#name::<#owner>(#(#arguments),*)))
    }

    /// A tuple or struct. `build` writes it from the fields' values, and then the rest's.
    fn record(
        &mut self,
        fields: Vec<(Member, &Expr)>,
        rest: Option<&Expr>,
        build: impl Fn(&[TokenStream]) -> TokenStream,
    ) -> Result<TokenStream> {
        let values = self.values(fields.iter().map(|field| field.1).chain(rest))?;
        if self.mode == Mode::Native {
            return Ok(build(&values));
        }
        let names: Vec<Ident> = (0..values.len()).map(|at| hidden("field", at)).collect();
        let example = build(&names.iter().map(|name| quote!(#name.example())).collect::<Vec<_>>());
        let (context, whole) = (&self.context, hidden("whole", 0));
        let rest = names.get(fields.len()).map(|rest| quote!(#context.assign(#rest, #whole);));
        let members = fields.iter().map(|field| &field.0);
        Ok(quote!({
            let (#(#names,)*) = (#(#values,)*);
            let #whole = #context.blank(#example);
            #rest
            #(#context.assign(#names, #whole.part(|whole| &whole.#members));)*
            #whole
        }))
    }

    fn branch(&self, condition: TokenStream, yes: TokenStream, no: TokenStream) -> TokenStream {
        let context = &self.context;
        self.either(
            quote!((if (#condition) { #yes } else { #no })),
            quote!(#context.branch(#condition, || #yes, || #no)),
        )
    }

    fn block(&mut self, block: &Block) -> Result<TokenStream> {
        let (outer, context) = (self.variables.len(), self.context.clone());
        let mut statements = TokenStream::new();
        let mut result = self.either(quote!(), self.constant(quote!(())));
        for (at, statement) in block.stmts.iter().enumerate() {
            match statement {
                Stmt::Local(local) => {
                    let Some(syn::LocalInit { expr, diverge: None, .. }) = &local.init else {
                        return refuse(local, "a `let` in op! needs a value, and has no `else`");
                    };
                    let ((pattern, ty), value) = (pattern::untyped(&local.pat), self.value(expr)?);
                    statements.extend(self.bind(pattern, ty, value)?);
                }
                Stmt::Expr(last, None) if at + 1 == block.stmts.len() => {
                    result = self.value(last)?
                }
                // The block can have any type, since it never ends.
                Stmt::Expr(jump @ (Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)), _) => {
                    result = self.value(jump)?;
                    break;
                }
                Stmt::Expr(expression, _) => {
                    let value = self.value(expression)?;
                    let is_unit = matches!(expression, Expr::If(_) | Expr::Block(_));
                    statements.extend(match self.mode {
                        Mode::Traced if is_unit => quote!(#context.read::<()>(#value);),
                        _ => quote!(#value;),
                    });
                }
                Stmt::Macro(call) => return refuse(&call.mac.path, "op! cannot call a macro"),
                Stmt::Item(item) => return refuse(item, "define items outside op!"),
            }
        }
        self.variables.truncate(outer);
        Ok(quote!({ #statements #result }))
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> Result<TokenStream> {
        let (range, is_reversed) = match bare(&repeat.expr) {
            Expr::MethodCall(call) if call.method == "rev" => (bare(&call.receiver), true),
            range => (range, false),
        };
        let Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) = range
        else {
            return refuse(range, "a loop in op! goes over `a..b` or `a..=b`, or their `.rev()`");
        };
        let is_closed = matches!(limits, syn::RangeLimits::Closed(_));
        self.check_bound(start.to_token_stream())?;
        self.check_bound(match bare(end) {
            Expr::MethodCall(call) if call.method == "min" => call.args.to_token_stream(),
            end => end.to_token_stream(),
        })?;
        let (start, end) = (self.value(start)?, self.value(end)?);
        let (outer, step) = (self.variables.len(), hidden("step", 0));
        let binding = self.bind(&repeat.pat, None, quote!(#step))?;
        if let Pat::Ident(syn::PatIdent { mutability: None, .. }) = *repeat.pat {
            self.variables[outer].1 = true;
        }
        let body = self.block(&repeat.body)?;
        self.variables.truncate(outer);
        let (context, reverse) = (&self.context, is_reversed.then(|| quote!(.rev())));
        Ok(self.either(
            quote!(for #step in (#start #limits #end)#reverse { #binding #body }),
            quote!(#context.repeat(#start, #end, #is_closed, #is_reversed, |#step| { #binding #body })),
        ))
    }
}
