//! The processor's vector instructions, chosen at run time.

use pulp::{Arch, Simd, WithSimd};

use super::bf16::Bf16;
use super::tile;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vectors(Arch);

impl Vectors {
    pub fn widest() -> Self {
        Self(Arch::new())
    }

    /// Every set that can run here, from scalar to the widest.
    #[cfg(any(test, feature = "probe"))]
    pub fn available() -> Vec<Self> {
        let sets = [
            Some(Arch::Scalar),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Arch::V3),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Arch::V4),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Arch::Neon),
        ];
        sets.into_iter().flatten().map(Self).collect()
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Arch::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Arch::V3(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Arch::V4(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(_) => "NEON",
            _ => "SIMD",
        }
    }

    pub(super) fn bf16(self) -> Option<Bf16> {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => Bf16::detect(simd),
            _ => None,
        }
    }

    /// Runs `work` as compiled for this set. That reaches only inlined code, so mark a closure
    /// `#[inline(always)]`.
    #[inline(always)]
    pub(super) fn dispatch<Work: WithSimd>(self, work: Work) -> Work::Output {
        self.0.dispatch(work)
    }

    /// [`Self::dispatch`] for a closure. Without the `FnOnce` bound, it would be called through a
    /// shim that is not inlined.
    #[inline(always)]
    pub(super) fn run(self, work: impl FnOnce()) {
        self.dispatch(work);
    }

    /// The columns of a product's tile.
    pub(super) fn panel_width(self) -> usize {
        struct Width;
        impl WithSimd for Width {
            type Output = usize;
            fn with_simd<S: Simd>(self, _: S) -> usize {
                tile::width::<S>()
            }
        }
        self.dispatch(Width)
    }
}
