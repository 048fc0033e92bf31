Name:           gpusol
Version:        0.4.0
Release:        1%{?dist}
Summary:        Measure how close an NVIDIA GPU gets to its peak bandwidth
License:        MIT
Source0:        %{name}-%{version}.tar.xz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc
BuildRequires:  m4
BuildRequires:  make
BuildRequires:  pkgconfig(hwloc) >= 2.2
BuildRequires:  pkgconfig(jansson) >= 2.11
BuildRequires:  pkgconfig(libcrypto) >= 1.1
BuildRequires:  pkgconfig(numa)
BuildRequires:  pkgconfig(smartcols) >= 2.31
# For the tests
BuildRequires:  bash-completion
BuildRequires:  jq
BuildRequires:  pkgconfig(check) >= 0.13
Suggests:       libcublas
Suggests:       libnccl
Suggests:       ucx

%description
gpusol measures the bandwidth of a GPU's memory and of its links to the host
and to other GPUs, sets each against the hardware's limit, and says why when it
falls short. Every transfer is checked for wrong data. Reports can be saved,
drawn, and compared across machines.

Measuring needs the NVIDIA driver, R470 or later, which is loaded at run time
however it was installed. The CUDA toolkit is not needed. Showing a machine's
topology and reading saved reports work without a driver.

%package -n libgpusol
Summary:        Fast copies in the memory of an NVIDIA GPU

%description -n libgpusol
libgpusol copies ranges, pitched rows and lists of blocks on the caller's CUDA
context and stream. It loads the NVIDIA driver at run time.

%package -n libgpusol-devel
Summary:        Development files for libgpusol
Requires:       libgpusol%{?_isa} = %{version}-%{release}

%description -n libgpusol-devel
The header, the pkg-config file and the manual page of libgpusol.

%prep
%autosetup
# The tarball has these ready made. The package makes them from their templates.
rm kernels/*.ptx

%build
%configure --disable-silent-rules --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install

%check
%make_build check VERBOSE=1

%files
%license LICENSE
%doc %{_docdir}/%{name}/
%{_bindir}/%{name}
%{_datadir}/%{name}/
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/%{name}
%{_mandir}/man1/%{name}*.1*
%{_mandir}/man5/%{name}*.5*

%files -n libgpusol
%license LICENSE
%{_libdir}/libgpusol.so.0{,.*}

%files -n libgpusol-devel
%{_includedir}/gpusol.h
%{_libdir}/libgpusol.so
%{_libdir}/pkgconfig/gpusol.pc
%{_mandir}/man3/libgpusol.3*

%changelog
* Thu Dec 31 2026 Gpusol maintainers <maintainers@users.noreply.gpusol.example> - 0.4.0-1
- New: contracts, NCCL collectives, a screen for silent faults, the kernel's log,
  and copies to and from the host that leave the SMs to other kernels
- check and compare fail more faults: try them on a few nodes before they may drain a fleet
- An output may no longer be an input: in place of --baseline b.json -o b.json,
  use -o %%h-%%t.json
- Copy the files of contrib/ again. debian/changelog in the source has every upgrade step

* Sat Dec 26 2026 Gpusol maintainers <maintainers@users.noreply.gpusol.example> - 0.3.0-1
- check fails more faults: try it on a few nodes before it may drain a fleet
- Replace the line in nhc.conf: the old one passed if gpusol was missing
- New: compute, net, a burn-in, libgpusol, and users' own kernels and logs

* Fri Dec 25 2026 Gpusol maintainers <maintainers@users.noreply.gpusol.example> - 0.2.0-1
- The best copy on an H100 is 2%% faster: take new baselines

* Fri Dec 25 2026 Gpusol maintainers <maintainers@users.noreply.gpusol.example> - 0.1.0-1
- Initial release
