//! The macros of [scanfold](https://docs.rs/scanfold), which documents and re-exports them.

mod closure;
mod derive;
mod expand;
mod pattern;
mod spelling;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

#[allow(missing_docs)]
#[proc_macro]
pub fn op(input: TokenStream) -> TokenStream {
    closure::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[allow(missing_docs)]
#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
