! For f = cos(2x - 3y + z + 1/2), finds the mode (2, -3, 1) and solves Poisson's equation, on any number of ranks.
program wave
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use fleetfft
  implicit none

  integer, parameter :: n(3) = [48, 40, 36]
  real(real64), parameter :: h(3) = 2*acos(-1.0_real64)/n
  type(fleetfft_plan) :: plan, solve
  type(fleetfft_buffer) :: field, spectrum  ! in the GPU's memory where there is a GPU
  real(real64), allocatable :: f(:, :, :), u(:, :, :)
  complex(real64), allocatable :: modes(:, :, :)
  integer(int64), allocatable :: kx(:), ky(:), kz(:)
  real(real64) :: results(3) = 0
  integer :: i, j, k, rank

  call MPI_Init()
  call plan%create(fleetfft_problem(n, FLEETFFT_REAL, FLEETFFT_F64, MPI_COMM_WORLD%mpi_val), &
                   fleetfft_options(norm=FLEETFFT_NORM_FORWARD))
  call plan%make_operator(solve, [fleetfft_step(FLEETFFT_INVERSE_LAPLACIAN)])
  call plan%make_buffer(field, plan%input%bytes)
  call plan%make_buffer(spectrum, plan%output%bytes)

  associate (lo => plan%input%lo, hi => plan%input%hi)
    allocate (f(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    do concurrent(i=lo(1):hi(1), j=lo(2):hi(2), k=lo(3):hi(3))
      f(i, j, k) = cos(2*(i - 1)*h(1) - 3*(j - 1)*h(2) + (k - 1)*h(3) + 0.5)
    end do
  end associate
  call field%upload(f)

  call plan%forward(field, spectrum)
  call solve%apply(field, field)

  kx = plan%output%wavenumbers(1)
  ky = plan%output%wavenumbers(2)
  kz = plan%output%wavenumbers(3)
  allocate (modes(size(kx), size(ky), size(kz)))
  call spectrum%download(modes)
  do concurrent(i=1:size(kx), j=1:size(ky), k=1:size(kz), kx(i) == 2 .and. ky(j) == -3 .and. kz(k) == 1)
    results(1:2) = [real(modes(i, j, k)), aimag(modes(i, j, k))]
  end do
  allocate (u, mold=f)
  call field%download(u)
  results(3) = sum(u*f/plan%points)

  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Allreduce(MPI_IN_PLACE, results, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(2a, /, a, 2f18.15, /, a, f19.15)', 'on ', plan%summary(), 'mode', results(1:2), &
    'mean(u*f)', results(3)
  call field%destroy()
  call spectrum%destroy()
  call solve%close()
  call plan%close()
  call MPI_Finalize()
end program
