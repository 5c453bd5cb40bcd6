// SPDX-License-Identifier: LGPL-2.1-or-later
//! What `Bencher::to_async` takes.

use std::future::Future;

pub trait AsyncExecutor {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T;
}

#[allow(unused_macros)]
macro_rules! executors {
    ($($executor:ty => |$this:pat_param, $future:ident| $call:expr;)+) => {$(
        impl AsyncExecutor for $executor {
            fn block_on<T>(&self, $future: impl Future<Output = T>) -> T {
                let $this = self;
                $call
            }
        }
    )+};
}

#[cfg(feature = "async_futures")]
pub struct FuturesExecutor;
#[cfg(feature = "async_futures")]
executors! { FuturesExecutor => |_, future| futures::executor::block_on(future); }

#[cfg(feature = "async_smol")]
pub struct SmolExecutor;
#[cfg(feature = "async_smol")]
executors! { SmolExecutor => |_, future| smol::block_on(future); }

#[cfg(feature = "async_tokio")]
use tokio::runtime::{Handle, Runtime};
#[cfg(feature = "async_tokio")]
executors! {
    Runtime => |runtime, future| Runtime::block_on(runtime, future);
    &Runtime => |runtime, future| Runtime::block_on(runtime, future);
    Handle => |handle, future| Handle::block_on(handle, future);
    &Handle => |handle, future| Handle::block_on(handle, future);
}
