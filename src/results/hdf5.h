/* What the writer and the reader share. Both work on an image in memory: HDF5 never touches the disk. */
#ifndef MXB_RESULTS_HDF5_H
#define MXB_RESULTS_HDF5_H

#include "results/variables.h"

#include <hdf5.h>

/* HDF5 may have been built without threads, and it prints its errors. A guard holds a lock, and keeps it quiet. */
typedef struct {
    H5E_auto2_t handler;
    void *handler_data;
} mxb_hdf5_guard;

mxb_hdf5_guard mxb_hdf5_enter(void);
void mxb_hdf5_leave(const mxb_hdf5_guard *guard);
void mxb_hdf5_close(const hid_t *id);
/* Variable-length UTF-8, which xarray needs. */
hid_t mxb_hdf5_text_type(void);

#define MXB_HDF5_GUARD() __attribute__((cleanup(mxb_hdf5_leave), unused)) const mxb_hdf5_guard guard_ = mxb_hdf5_enter()
#define MXB_HID(name) __attribute__((cleanup(mxb_hdf5_close), unused)) const hid_t name

/* The core driver wants a name that no file has. */
#define MXB_IMAGE_NAME "/dev/null/mixbound"

#endif
