//! JavaScript, JSX and TypeScript front end for repairkit.
