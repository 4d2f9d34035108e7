//! A module's parameters as one flat tensor, in the order in which Burn visits them.
//!
//! Burn's own records and optimisers key them by random ids, which a saved model does not keep.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{Gradients, Tensor};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Settings;
use crate::network::{Shape, Weights};

/// Each is named by its path of fields, such as `encoder.0.norm.gamma`.
pub(super) fn shapes(module: &impl Module) -> Vec<Shape> {
    #[derive(Default)]
    struct Lister {
        path: Vec<String>,
        shapes: Vec<Shape>,
    }
    impl ModuleVisitor for Lister {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.path.push(name.into());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.path.pop();
        }

        fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
            self.shapes.push(Shape {
                name: self.path.join("."),
                dimensions: parameter.lazy_shape().dims::<D>().into(),
            });
        }
    }
    let mut lister = Lister::default();
    module.visit(&mut lister);
    lister.shapes
}

pub(super) fn initial(shapes: &[Shape], settings: &Settings) -> Weights {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.training.seed);
    let draw = |shape: &Shape| {
        let range = match shape.dimensions[..] {
            _ if shape.table_of().is_some() => settings.model.initial_embedding_range,
            [first, second, ref kernel @ ..] => {
                (6.0 / ((first + second) * kernel.iter().product::<usize>()) as f32).sqrt()
            }
            _ => return vec![f32::from(shape.name.ends_with("gamma")); shape.size()],
        };
        (0..shape.size())
            .map(|_| range * random.random_range(-1.0..1.0_f32))
            .collect()
    };
    shapes.iter().map(draw).collect()
}

/// The module with its parameters cut from `flat`. Those for which `is_tracked` holds, by their
/// index, become new leaves of an autodiff graph.
pub(super) fn load<M: Module>(module: M, flat: &Tensor<2>, is_tracked: Option<&[bool]>) -> M {
    struct Loader<'a> {
        flat: &'a Tensor<1>,
        offset: usize,
        is_tracked: Option<&'a [bool]>,
    }
    impl ModuleMapper for Loader<'_> {
        fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
            let shape = parameter.lazy_shape();
            let size = shape.num_elements();
            let own = self.flat.clone().narrow(0, self.offset, size);
            let mut value = own.reshape(shape.dims::<D>());
            self.offset += size;
            if let Some(flags) = &mut self.is_tracked
                && let Some(&is_tracked) = flags.split_off_first()
            {
                value = Tensor::from_inner(value).set_require_grad(is_tracked);
            }
            Param::initialized(parameter.id, value)
        }
    }
    module.map(&mut Loader {
        flat: &flat.clone().flatten(0, 1),
        offset: 0,
        is_tracked,
    })
}

/// Each parameter's gradient, with zeros for one that has none.
pub(super) fn gradients(module: &impl Module, gradients: Gradients) -> Vec<Tensor<1>> {
    struct Collector(Gradients, Vec<Tensor<1>>);
    impl ModuleVisitor for Collector {
        fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
            let value = parameter.val();
            let size = value.shape().num_elements();
            let found = value.grad_remove(&mut self.0);
            let gradient = found.unwrap_or_else(|| value.inner().zeros_like());
            self.1.push(gradient.reshape([size]));
        }
    }
    let mut collector = Collector(gradients, Vec::new());
    module.visit(&mut collector);
    collector.1
}
