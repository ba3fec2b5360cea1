# The C peer is compiled for this very CPU, as its author would.
add_executable(peer_c peer.c)
target_compile_options(peer_c PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(peer_c PRIVATE mixbound_dependencies)

# Measures the limits that docs/performance.md compares against.
add_executable(machine_limits limits.c)
target_compile_options(machine_limits PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(machine_limits PRIVATE mixbound_dependencies)
