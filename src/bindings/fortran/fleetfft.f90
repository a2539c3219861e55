! The Fortran interface: all that a program sees of the other modules.
module fleetfft
  use fleetfft_plans
  use fleetfft_tuning
  implicit none
  private

  public :: fleetfft_plan, fleetfft_problem, fleetfft_options, fleetfft_storage, fleetfft_layout, &
            fleetfft_description, fleetfft_buffer, fleetfft_address, fleetfft_step, fleetfft_term, fleetfft_vector, &
            fleetfft_site, fleetfft_callback, fleetfft_shell, fleetfft_step_time, fleetfft_trial, fleetfft_machine, &
            fleetfft_estimate
  public :: fleetfft_last_error, fleetfft_version, fleetfft_two_thirds_cutoffs, fleetfft_rounded_shell_edges, &
            fleetfft_describe, fleetfft_estimate_time, fleetfft_tune
  public :: FLEETFFT_SUCCESS, FLEETFFT_INVALID_ARGUMENT, FLEETFFT_UNAVAILABLE, FLEETFFT_OUT_OF_MEMORY, &
            FLEETFFT_FAILURE, FLEETFFT_COMPLEX, FLEETFFT_REAL, FLEETFFT_F16, FLEETFFT_F32, FLEETFFT_F64, &
            FLEETFFT_DFT, FLEETFFT_DCT1, FLEETFFT_DCT2, FLEETFFT_DCT3, FLEETFFT_DCT4, FLEETFFT_DST1, FLEETFFT_DST2, &
            FLEETFFT_DST3, FLEETFFT_DST4, FLEETFFT_KIND_NONE, FLEETFFT_NORM_BACKWARD, FLEETFFT_NORM_FORWARD, &
            FLEETFFT_NORM_ORTHO, FLEETFFT_NORM_NONE, FLEETFFT_FORWARD, FLEETFFT_INVERSE, FLEETFFT_CUDA_BACKEND, &
            FLEETFFT_HOST_BACKEND, FLEETFFT_SLAB, FLEETFFT_PENCIL, FLEETFFT_NCCL, FLEETFFT_MPI, FLEETFFT_PEER, &
            FLEETFFT_TRANSPOSED, FLEETFFT_NATURAL, FLEETFFT_OWN_ENGINE, FLEETFFT_CUFFT_ENGINE, FLEETFFT_SPECTRAL, &
            FLEETFFT_FD2, FLEETFFT_SHARP_FILTER, FLEETFFT_GAUSSIAN_FILTER, FLEETFFT_BOX_FILTER, FLEETFFT_DERIVATIVE, &
            FLEETFFT_LAPLACIAN, FLEETFFT_INVERSE_LAPLACIAN, FLEETFFT_HELMHOLTZ, FLEETFFT_INVERSE_HELMHOLTZ, &
            FLEETFFT_FILTER, FLEETFFT_SEPARABLE, FLEETFFT_STORED, FLEETFFT_GRADIENT, FLEETFFT_DIVERGENCE, &
            FLEETFFT_CURL, FLEETFFT_WITH_CURL, FLEETFFT_PROJECTION, FLEETFFT_ROTATIONAL_TERM, FLEETFFT_BILINEAR, &
            FLEETFFT_CROSS_PRODUCT, FLEETFFT_OUTER_PRODUCT, FLEETFFT_SQUARE, FLEETFFT_USER_CODE, FLEETFFT_PERIODIC, &
            FLEETFFT_NEUMANN, FLEETFFT_DIRICHLET, FLEETFFT_NEUMANN_DIRICHLET, FLEETFFT_DIRICHLET_NEUMANN, &
            FLEETFFT_FREE, FLEETFFT_FULL, FLEETFFT_SAME, FLEETFFT_VALID, FLEETFFT_CIRCULAR, FLEETFFT_H100_NODE, &
            FLEETFFT_A100_NODE
end module
