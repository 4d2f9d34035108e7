//! Java front end for repairkit.
