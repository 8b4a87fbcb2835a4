//! `#[derive(Element)]`: lists a struct's fields, at the offsets that rustc gave them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let DeriveInput { ident, mut generics, data, .. } = syn::parse2(input)?;
    let fields = match data {
        Data::Struct(data) if !data.fields.is_empty() => data.fields,
        _ => {
            return Err(Error::new_spanned(
                ident,
                "an element is a struct with at least one field",
            ));
        }
    };
    let types: Vec<&syn::Type> = fields.iter().map(|field| &field.ty).collect();
    let members: Vec<syn::Member> = fields.members().collect();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.extend(
        types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: ::scanfold::Element) }),
    );
    predicates.push(parse_quote!(Self: Copy + Send + Sync + 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();

    Ok(quote! {
        impl #parameters ::scanfold::Element for #ident #arguments #bounds {}

        // SAFETY: every field is listed, at its own offset, and is an element itself.
        unsafe impl #parameters ::scanfold::__private::Layout for #ident #arguments #bounds {
            type Family = ::scanfold::__private::Composite;
            const HAS_BOOL: bool = #(<#types as ::scanfold::__private::Layout>::HAS_BOOL)||*;

            #[inline(always)]
            fn visit_scalars(at: usize, visit: &mut impl FnMut(usize, ::scanfold::__private::Kind)) {
                // A packed struct fails here, since its fields cannot be borrowed.
                let _ = |value: &Self| { #(let _ = &value.#members;)* };
                #(<#types as ::scanfold::__private::Layout>::visit_scalars(
                    at + ::core::mem::offset_of!(Self, #members),
                    visit,
                );)*
            }
        }
    })
}
