//! `op!`: a list of captures and a closure, expanded once for the CPU and once for a device.

use crate::expand::{Expander, Mode, hidden};
use crate::{pattern, spelling};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, ExprClosure, Ident, Pat, Result, ReturnType, Token, Type};

struct Capture {
    name: Ident,
    ty: Option<Type>,
}

impl Parse for Capture {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { name, ty })
    }
}

struct Definition {
    captures: Vec<Capture>,
    closure: ExprClosure,
}

impl Parse for Definition {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut captures: Vec<Capture> = Vec::new();
        if input.peek(syn::token::Bracket) {
            let list;
            syn::bracketed!(list in input);
            captures.extend(list.parse_terminated(Capture::parse, Token![,])?);
        }
        let closure = match spelling::bare(&input.parse()?) {
            syn::Expr::Closure(closure) if closure.asyncness.is_none() => closure.clone(),
            other => {
                let message = "expected a closure, as in `op!(|a: f32, b: f32| a + b)`";
                return Err(Error::new_spanned(other, message));
            }
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { captures, closure })
    }
}

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let Definition { captures, closure } = syn::parse2(input)?;
    if !(1..=4).contains(&closure.inputs.len()) {
        return Err(Error::new_spanned(&closure, "an operator takes one to four parameters"));
    }
    let (patterns, types): (Vec<&Pat>, Vec<Option<&Type>>) =
        closure.inputs.iter().map(pattern::untyped).unzip();
    let or_inferred = |ty: Option<&Type>| ty.map_or(quote!(_), |ty| quote!(#ty));
    let types: Vec<TokenStream> = types.into_iter().map(or_inferred).collect();
    let result = or_inferred(match &closure.output {
        ReturnType::Type(_, ty) => Some(ty),
        ReturnType::Default => None,
    });
    let arguments: Vec<Ident> = (0..patterns.len()).map(|at| hidden("argument", at)).collect();
    let names: Vec<Ident> = captures.iter().map(|capture| capture.name.clone()).collect();

    let body = |mode: Mode| -> Result<(TokenStream, Vec<Ident>)> {
        let mut expander = Expander::new(mode, &names);
        let bindings = patterns.iter().zip(&arguments);
        let bindings: TokenStream = bindings
            .map(|(pattern, argument)| expander.bind(pattern, None, quote!(#argument)))
            .collect::<Result<_>>()?;
        let value = expander.value(&closure.body)?;
        Ok((quote!({ #bindings #value }), expander.called))
    };
    let ((native, called), (traced, _)) = (body(Mode::Native)?, body(Mode::Traced)?);

    let private = quote!(::scanfold::__private);
    let values = captures.iter().rev().fold(quote!(()), |rest, Capture { name, ty }| {
        let ty = or_inferred(ty.as_ref());
        if called.contains(name) {
            quote!((#private::Callee::new(#name), #rest))
        } else {
            quote!((#private::Captured::<#ty>(#name), #rest))
        }
    });
    let list = names.iter().rev().fold(quote!(()), |rest, name| quote!((#name, #rest)));
    let copied = names.iter().filter(|name| !called.contains(name));
    let spelled = match spelling::built_in(&patterns, &closure.body) {
        Some(name) => {
            let name = format_ident!("{name}");
            quote!(::scanfold::ops::#name)
        }
        None => quote!(#private::Unnamed),
    };
    let tracer = hidden("tracer", 0);
    Ok(quote! {
        #private::Op::new::<_, #result>(
            #spelled,
            #values,
            #[inline(always)]
            |#list, (#(#arguments,)*): (#(#types,)*)| {
                #(let #copied = #copied.0;)*
                #native
            },
            #[allow(unused)]
            |#tracer, #list, (#(#arguments,)*): (#(#private::Symbol<#types>,)*)| #traced,
        )
    })
}
