! What a call may be given: a real or complex array, a buffer, or an address.
module fleetfft_arrays
  use fleetfft_c_interface
  use fleetfft_errors
  implicit none

  ! Memory of which only the place is known, such as a device pointer; for split storage, with the imaginary parts'.
  type :: fleetfft_address
    type(c_ptr) :: data
    type(c_ptr) :: imaginary = c_null_ptr
  end type

  ! Memory on a plan's back end.
  type :: fleetfft_buffer
    type(c_ptr) :: handle = c_null_ptr
    integer(c_size_t) :: bytes = 0
  contains
    procedure :: data => buffer_data
    procedure :: upload, download
    procedure :: destroy => destroy_buffer
  end type

  integer, parameter :: UNKNOWN = -1

  type :: inspection
    type(c_ptr) :: parts(2) = c_null_ptr
    integer :: domain = UNKNOWN, precision = UNKNOWN
    integer(c_size_t) :: bytes = 0
  end type

contains

  integer(c_int) function inspect(array, role, found) result(status)
    class(*), intent(in), target :: array(..)
    character(*), intent(in) :: role
    type(inspection), intent(out) :: found
    status = FLEETFFT_SUCCESS
    if (size(array, kind=c_size_t) == 0) return
    select rank (array)
    rank (0)
      call between(array, array)
    rank (1)
      call of_1(array)
    rank (2)
      call of_2(array)
    rank (3)
      call of_3(array)
    rank (4)
      call of_4(array)
    rank default
      status = refusal('the '//role//' must have a known size, and at most 4 dimensions')
    end select

  contains

    subroutine of_1(a)
      class(*), intent(in), target :: a(:)
      call between(a(1), a(size(a, 1, c_size_t)))
    end subroutine

    subroutine of_2(a)
      class(*), intent(in), target :: a(:, :)
      call between(a(1, 1), a(size(a, 1), size(a, 2)))
    end subroutine

    subroutine of_3(a)
      class(*), intent(in), target :: a(:, :, :)
      call between(a(1, 1, 1), a(size(a, 1), size(a, 2), size(a, 3)))
    end subroutine

    subroutine of_4(a)
      class(*), intent(in), target :: a(:, :, :, :)
      call between(a(1, 1, 1, 1), a(size(a, 1), size(a, 2), size(a, 3), size(a, 4)))
    end subroutine

    ! An array has no gaps if its last element is where its size says.
    subroutine between(first, last)
      class(*), intent(in), target :: first, last
      type(inspection) :: at_end
      integer(c_intptr_t) :: distance
      found = element(first)
      at_end = element(last)
      distance = transfer(at_end%parts(1), distance) - transfer(found%parts(1), distance)
      if (found%bytes == UNKNOWN .or. (found%domain == UNKNOWN .and. rank(array) > 0)) then
        status = refusal('the '//role//' must be a real or complex array of 4 or 8 bytes a number, '// &
                         'a fleetfft_buffer or a fleetfft_address')
      else if (distance /= (size(array, kind=c_size_t) - 1)*found%bytes) then
        status = refusal('the '//role//' is not contiguous; give the whole array, and plan with its strides')
      end if
      found%bytes = found%bytes*size(array, kind=c_size_t)
    end subroutine
  end function

  type(inspection) function element(value)
    class(*), intent(in), target :: value
    select type (value)
    type is (real(c_float))
      element = inspection([c_loc(value), c_null_ptr], FLEETFFT_REAL, FLEETFFT_F32, 4)
    type is (real(c_double))
      element = inspection([c_loc(value), c_null_ptr], FLEETFFT_REAL, FLEETFFT_F64, 8)
    type is (complex(c_float))
      element = inspection([c_loc(value), c_null_ptr], FLEETFFT_COMPLEX, FLEETFFT_F32, 8)
    type is (complex(c_double))
      element = inspection([c_loc(value), c_null_ptr], FLEETFFT_COMPLEX, FLEETFFT_F64, 16)
    type is (fleetfft_buffer)
      element = inspection([value%data(), c_null_ptr], bytes=value%bytes)
    type is (fleetfft_address)
      element = inspection([value%data, value%imaginary], bytes=huge(element%bytes))
    class default
      element = inspection(bytes=UNKNOWN)
    end select
  end function

  ! Gives the addresses of an array that suits the layout. One of a single dimension need only be large enough.
  integer(c_int) function locate(array, role, layout, precision, parts) result(status)
    class(*), intent(in), target :: array(..)
    character(*), intent(in) :: role
    type(c_layout), intent(in) :: layout
    integer, intent(in) :: precision
    type(c_ptr), intent(out) :: parts(2)
    character(*), parameter :: DOMAINS(0:1) = ['complex', 'real   '], PRECISIONS(0:2) = ['f16', 'f32', 'f64']
    type(inspection) :: found
    character(256) :: message
    status = inspect(array, role, found)
    parts = found%parts
    if (status /= FLEETFFT_SUCCESS) return
    if (found%domain /= UNKNOWN .and. (found%domain /= layout%domain .or. found%precision /= precision)) then
      write (message, '(*(g0))') 'the ', role, ' is ', trim(DOMAINS(found%domain)), ' ', PRECISIONS(found%precision), &
        '; the plan needs ', trim(DOMAINS(layout%domain)), ' ', PRECISIONS(precision)
    else if (found%bytes < layout%bytes) then
      write (message, '(*(g0))') 'the ', role, ' has ', found%bytes, " bytes; this rank's part needs ", layout%bytes
    else if (.not. has_rows_of(layout, shape(array, c_int64_t))) then
      write (message, '(3a, *(g0, :, ","))') 'the ', role, "'s shape does not suit this rank's part, whose strides are ", &
        layout%strides(layout%axes:1:-1)
    else
      return
    end if
    status = refusal(trim(message))
  end function

  ! Whether an array with these extents, halos and padding included, has the layout's strides.
  logical function has_rows_of(layout, extents)
    type(c_layout), intent(in) :: layout
    integer(c_int64_t), intent(in) :: extents(:)
    integer :: axis, in_c
    has_rows_of = size(extents) <= 1 .or. layout%bytes == 0
    if (has_rows_of .or. size(extents) /= layout%axes + merge(1, 0, layout%fields > 1)) return
    do axis = 1, layout%axes
      in_c = layout%axes + 1 - axis
      if (layout%end(in_c) - layout%begin(in_c) > 1 .and. layout%strides(in_c) /= product(extents(:axis - 1))) return
    end do
    has_rows_of = layout%fields == 1 .or. layout%field_stride == product(extents(:layout%axes))
  end function

  type(c_ptr) function buffer_data(buffer)
    class(fleetfft_buffer), intent(in) :: buffer
    buffer_data = c_buffer_data(buffer%handle)
  end function

  ! This and download copy the whole of a host array, at the buffer's start.
  subroutine upload(buffer, host, stat)
    class(fleetfft_buffer), intent(inout) :: buffer
    class(*), intent(in), target :: host(..)
    integer, intent(out), optional :: stat
    type(inspection) :: found
    integer(c_int) :: status
    status = inspect(host, 'host array', found)
    if (status == FLEETFFT_SUCCESS) status = c_upload(buffer%handle, found%parts(1), found%bytes, 0_c_size_t)
    call report(status, stat)
  end subroutine

  subroutine download(buffer, host, stat)
    class(fleetfft_buffer), intent(in) :: buffer
    class(*), intent(inout), target :: host(..)
    integer, intent(out), optional :: stat
    type(inspection) :: found
    integer(c_int) :: status
    status = inspect(host, 'host array', found)
    if (status == FLEETFFT_SUCCESS) status = c_download(buffer%handle, found%parts(1), found%bytes, 0_c_size_t)
    call report(status, stat)
  end subroutine

  subroutine destroy_buffer(buffer)
    class(fleetfft_buffer), intent(inout) :: buffer
    call c_destroy_buffer(buffer%handle)
    buffer%handle = c_null_ptr
    buffer%bytes = 0
  end subroutine
end module
