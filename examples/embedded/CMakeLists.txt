# velc build examples/embedded/cart.vel
# cmake -S examples/embedded -B build/firmware --toolchain cortex-m4f.cmake -DBUNDLE="$PWD/build/cart"
# cmake --build build/firmware --target run
cmake_minimum_required(VERSION 3.21)
project(cart C)

set(BUNDLE "" CACHE PATH "The folder that `velc build` wrote")
find_program(VELC velc REQUIRED)

# The controller. It is compiled only if the bundle proves the task as it stands now.
add_custom_target(proof COMMAND ${VELC} check ${BUNDLE} --against ${PROJECT_SOURCE_DIR}/cart.vel VERBATIM)
add_library(cart STATIC ${BUNDLE}/cart.c)
target_include_directories(cart PUBLIC ${BUNDLE})
add_dependencies(cart proof)

# The program, for QEMU's MPS2 board. Replace the mps2 files to move to your own.
add_executable(firmware main.c mps2_board.c mps2_startup.c)
target_link_libraries(firmware cart)
target_link_options(firmware PRIVATE -T ${PROJECT_SOURCE_DIR}/mps2.ld -nostartfiles --specs=rdimon.specs)

add_custom_target(run
    COMMAND qemu-system-arm -M mps2-an386 -display none -semihosting -icount shift=5,sleep=off
            -kernel $<TARGET_FILE:firmware>
    VERBATIM)
