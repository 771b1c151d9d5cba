//! Renders the API as one TypeScript module.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

pub fn typescript() -> String {
    let mut types = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    types.visit::<Envelope>();
    types.visit::<Error>();

    let mut methods = String::new();
    macro_rules! declare {
        ($($name:literal $handler:ident($params:ty) -> $reply:ty;)+) => {$(
            let (params, reply) = (types.name::<$params>(), types.name::<$reply>());
            methods += &format!("  \"{}\": {{ params: {params}, reply: {reply} }},\n", $name);
        )+};
    }
    for_each_method!(declare);

    let declarations: String = types.by_name.into_values().collect();
    format!(
        "// Generated from the protocol crate by `cargo xtask types`. Do not edit.\n\n\
         export type Methods = {{\n{methods}}};\n{declarations}"
    )
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Declarations {
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only named types have a path; primitives and containers do not.
        if T::output_path().is_some() {
            let name = T::ident(&self.config);
            if self.by_name.contains_key(&name) {
                return;
            }
            let docs = T::docs().unwrap_or_default();
            self.by_name.insert(name, format!("\n{docs}export {}\n", T::decl(&self.config)));
            T::visit_dependencies(self);
        }
        T::visit_generics(self);
    }
}
