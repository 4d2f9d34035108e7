/// Lists of row numbers, stored end to end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Groups {
    /// Group `i` is `members[bounds[i]..bounds[i + 1]]`.
    pub bounds: Vec<u32>,
    pub members: Vec<u32>,
}

impl Groups {
    pub fn new() -> Self {
        Self {
            bounds: vec![0],
            members: Vec::new(),
        }
    }

    /// One group for each row.
    pub fn singles(rows: impl IntoIterator<Item = usize>) -> Self {
        let members: Vec<u32> = rows.into_iter().map(|row| row as u32).collect();
        Self {
            bounds: (0..=members.len() as u32).collect(),
            members,
        }
    }

    pub fn push(&mut self, group: impl IntoIterator<Item = u32>) {
        self.members.extend(group);
        self.bounds.push(self.members.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn get(&self, group: usize) -> &[u32] {
        &self.members[self.bounds[group] as usize..self.bounds[group + 1] as usize]
    }

    /// For each of `rows` rows, the groups that hold it: the way back for a gradient.
    pub fn transposed(&self, rows: usize) -> Self {
        let mut bounds = vec![0; rows + 1];
        for &row in &self.members {
            bounds[row as usize + 1] += 1;
        }
        for row in 0..rows {
            bounds[row + 1] += bounds[row];
        }
        let mut free = bounds.clone();
        let mut members = vec![0; self.members.len()];
        for group in 0..self.len() {
            for &row in self.get(group) {
                members[free[row as usize] as usize] = group as u32;
                free[row as usize] += 1;
            }
        }
        Self { bounds, members }
    }

    /// The rows in use, in order, and for each of them the groups that hold it.
    pub fn transposed_sparsely(&self) -> (Vec<u32>, Self) {
        let mut used = self.members.clone();
        used.sort_unstable();
        used.dedup();
        let renumbered = Self {
            bounds: self.bounds.clone(),
            members: (self.members.iter())
                .map(|row| used.partition_point(|other| other < row) as u32)
                .collect(),
        };
        let transposed = renumbered.transposed(used.len());
        (used, transposed)
    }
}
