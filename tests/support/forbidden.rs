//! Stands in for systems that forbid some means of confinement, as containers do.

/// What a system may lack.
#[derive(Clone, Copy, Debug)]
pub enum Lacks {
    Nothing,
    /// The rights of root, so that a user namespace is needed.
    Privilege,
    Overlays,
    Namespaces,
    Landlock,
    Everything,
}

/// Runs `work` on a thread where those system calls fail, as they then do in all that it starts.
pub fn on_system<T: Send>(lacks: Lacks, work: impl FnOnce() -> T + Send) -> T {
    let (namespaces, landlock) = (libc::SYS_unshare, libc::SYS_landlock_create_ruleset);
    let calls: &[_] = match lacks {
        Lacks::Nothing | Lacks::Privilege => &[],
        Lacks::Overlays => &[libc::SYS_mount],
        Lacks::Namespaces => &[namespaces],
        Lacks::Landlock => &[landlock],
        Lacks::Everything => &[namespaces, landlock],
    };
    let step = |code: u32, k: u32, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut filter = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for &call in calls {
        filter.push(step(libc::BPF_JMP | libc::BPF_JEQ, call as u32, 1));
        filter.push(step(
            libc::BPF_RET,
            libc::SECCOMP_RET_ERRNO | libc::EPERM as u32,
            0,
        ));
    }
    filter.push(step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    let forbid = move || {
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_mut_ptr(),
        };
        // SAFETY: the program and its filter outlive the calls.
        unsafe {
            const CAP_SYS_ADMIN: u64 = 21;
            if matches!(lacks, Lacks::Privilege) {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_ADMIN);
            }
            assert_eq!(
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64),
                0
            );
            assert_eq!(
                libc::prctl(
                    libc::PR_SET_SECCOMP,
                    libc::SECCOMP_MODE_FILTER,
                    &raw const program
                ),
                0
            );
        }
        work()
    };
    let ended = std::thread::scope(|scope| scope.spawn(forbid).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
