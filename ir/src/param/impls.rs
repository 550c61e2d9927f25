//! `Param` for the built-in types.

use super::{
    Param,
    class::{Class, Compound, Float, Integer, Scalar},
};
use crate::{Shared, Type};

with_values! {
    use super::{Arena, FromValue};
    use crate::Value;
}

macro_rules! leaves {
    ($($leaf:ty: $class:ty = $ty:expr, $variant:ident, |$value:ident| $from:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Param for $leaf {
            const TYPE: &'static Type = &$ty;
            type Class = $class;
            with_values! {
                fn to_value(&self) -> Value {
                    Value::$variant(*self as _)
                }
            }
        }

        with_values! {
            impl FromValue<'_> for $leaf {
                fn from_value($value: &Value, _: &Arena) -> Option<Self> {
                    $from
                }
            }
        }
    )*};
}

macro_rules! integers {
    ($($integer:ty)*) => {
        leaves! {$(
            $integer: Integer = Type::Number { name: stringify!($integer), max: <$integer>::MAX as u64 },
            Number, |value| value.number()?.try_into().ok();
        )*}
    };
}

integers!(u8 u16 u32 u64 usize);
leaves! {
    bool: Scalar = Type::Bool, Bool, |value| Some(value.number()? != 0);
    f32: Scalar = Type::Float32, Float, |value| Some(value.float()? as f32);
    f64: Float = Type::Float, Float, |value| value.float();
}

#[diagnostic::do_not_recommend]
impl Param for str {
    const TYPE: &'static Type = &Type::Text;
    type Class = Compound;
    with_values! {
        fn to_value(&self) -> Value {
            Value::Text(self.into())
        }
    }
}

impl<T: Param + ?Sized> Param for &T {
    const TYPE: &'static Type = T::TYPE;
    type Class = <T::Class as Class>::Behind;
    with_values! {
        fn to_value(&self) -> Value {
            T::to_value(self)
        }
    }
}

impl<T: Param> Param for [T] {
    const TYPE: &'static Type = &Type::List {
        item: Shared::Static(T::TYPE),
        len: None,
    };
    type Class = Compound;
    with_values! {
        fn to_value(&self) -> Value {
            Value::List(self.iter().map(T::to_value).collect())
        }
    }
}

impl<T: Param, const N: usize> Param for [T; N] {
    const TYPE: &'static Type = &Type::List {
        item: Shared::Static(T::TYPE),
        len: Some(N),
    };
    type Class = Compound;
    with_values! {
        fn to_value(&self) -> Value {
            self.as_slice().to_value()
        }
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt)*))*) => {$(
        impl<$($part: Param),*> Param for ($($part,)*) {
            const TYPE: &'static Type = &Type::Tuple(Shared::Static(&[$(Shared::Static($part::TYPE)),*]));
            type Class = Compound;
            with_values! {
                fn to_value(&self) -> Value {
                    Value::List([$(self.$position.to_value()),*].into())
                }
            }
        }

        with_values! {
            impl<'v, $($part: FromValue<'v>),*> FromValue<'v> for ($($part,)*) {
                fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self> {
                    Some(($($part::from_value(value.parts().get($position)?, arena)?,)*))
                }
            }
        }
    )*};
}

tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5) (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

with_values! {
    impl<T: Param> Param for Vec<T> {
        const TYPE: &'static Type = <[T]>::TYPE;
        type Class = Compound;
        fn to_value(&self) -> Value {
            self.as_slice().to_value()
        }
    }

    fn items<'v, T: FromValue<'v>>(value: &'v Value, arena: &'v Arena) -> Option<Vec<T>> {
        value.parts().iter().map(|item| T::from_value(item, arena)).collect()
    }

    impl<'v, T: FromValue<'v>> FromValue<'v> for Vec<T> {
        fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self> {
            items(value, arena)
        }
    }

    impl<'v: 'a, 'a> FromValue<'v> for &'a str {
        fn from_value(value: &'v Value, _: &Arena) -> Option<Self> {
            let Value::Text(text) = value else { return None };
            Some(text)
        }
    }

    impl<'v: 'a, 'a, T: FromValue<'v>> FromValue<'v> for &'a T {
        fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self> {
            Some(arena.alloc(T::from_value(value, arena)?))
        }
    }

    impl<'v: 'a, 'a, T: FromValue<'v>> FromValue<'v> for &'a [T] {
        fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self> {
            Some(arena.alloc_slice_fill_iter(items(value, arena)?))
        }
    }

    impl<'v, T: FromValue<'v>, const N: usize> FromValue<'v> for [T; N] {
        fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self> {
            items(value, arena)?.try_into().ok()
        }
    }
}
