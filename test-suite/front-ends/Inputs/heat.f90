! Array expressions, complex numbers, polymorphism, strings, and an internal procedure that is passed on.
module shapes
  implicit none

  type, abstract :: shape_t
    character(:), allocatable :: label
  contains
    procedure(measure), deferred :: area
  end type

  abstract interface
    pure real(8) function measure(self)
      import :: shape_t
      class(shape_t), intent(in) :: self
    end function

    real(8) function curve(x)
      real(8), intent(in) :: x
    end function
  end interface

  type, extends(shape_t) :: disc_t
    real(8) :: radius
  contains
    procedure :: area => disc_area
  end type

contains

  pure real(8) function disc_area(self)
    class(disc_t), intent(in) :: self
    disc_area = acos(-1d0) * self%radius**2
  end function

  real(8) function simpson(f, a, b, steps)
    procedure(curve) :: f
    real(8), intent(in) :: a, b
    integer, intent(in), optional :: steps
    integer :: i, n
    n = 10
    if (present(steps)) n = steps
    simpson = f(a) + f(b)
    do i = 1, n - 1
      simpson = simpson + merge(4, 2, mod(i, 2) == 1) * f(a + i * (b - a) / n)
    end do
    simpson = simpson * (b - a) / (3 * n)
  end function

  real(8) function moment(power)
    integer, intent(in) :: power
    moment = simpson(weighted, 0d0, 2d0, steps=40)
  contains
    real(8) function weighted(x)
      real(8), intent(in) :: x
      weighted = x**power * exp(-x)
    end function
  end function

  recursive integer(8) function choose(n, k) result(ways)
    integer, intent(in) :: n, k
    ways = 1
    if (k > 0) ways = choose(n - 1, k - 1) * n / k
  end function

  subroutine relax(plate, rounds)
    real, intent(inout) :: plate(:, :)
    integer, value :: rounds
    real :: inner(size(plate, 1) - 2, size(plate, 2) - 2)
    integer :: m, n
    m = size(plate, 1)
    n = size(plate, 2)
    do while (rounds > 0)
      inner = (plate(:m - 2, 2:n - 1) + plate(3:, 2:n - 1) + plate(2:m - 1, :n - 2) + plate(2:m - 1, 3:)) / 4
      plate(2:m - 1, 2:n - 1) = inner
      rounds = rounds - 1
    end do
  end subroutine
end module

program heat
  use shapes
  implicit none
  class(shape_t), allocatable :: figure
  real, allocatable :: plate(:, :)
  integer :: i, grid(3, 3)
  complex(8) :: z
  character(20) :: text

  allocate(plate(20, 30), source=0.0)
  plate(1, :) = 100
  call relax(plate, 200)
  where (plate < 1) plate = 0
  print '(2f10.2, 3i6)', plate(5, 15), maxval(plate(2:, :)), count(plate > 20), maxloc(plate(3:, :15))

  grid = reshape([(i * i - 7, i = 1, 9)], [3, 3])
  print '(9i7)', matmul(grid, transpose(grid)), cshift(pack(grid, grid > 0), 2), sum(grid, dim=1)
  print '(i0, 3(1x, i0))', choose(50, 25), ishftc(grid(3, 3), 3, 8), popcnt(grid(1, 1)), modulo(grid(1, 1), 5)

  z = (0.3d0, 0.5d0)
  do i = 1, 12
    z = z**2 + (-0.4d0, 0.6d0) / (1 + abs(z))
  end do
  print '(4f10.5)', z, exp(z)

  figure = disc_t('a' // repeat('-', 3) // 'disc', 1.5d0)
  write (text, '(f12.4)') figure%area()
  print '(a, 1x, a, i3)', figure%label, trim(adjustl(text)), index(figure%label, 'disc')
  print '(f10.5)', moment(3)
end program
